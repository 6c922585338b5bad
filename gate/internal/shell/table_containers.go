package shell

const (
	dockerOptions = `-a --all -q --quiet --follow --tail -l --latest --last -s --size -t --timestamps -v --verbose --no-trunc --no-stream --digests --tree
		--no-resolve --no-task-ids --details --raw --pretty --cluster --orphans --external --names --sort --namespace --color --ctr-ids --ctr-names --ctr-status --history --no-reset --whatrequires --noheading --pod --limit --type --platform`
	dockerText = "--format --filter --since --until -n"
	// inspectedFields are the parts of a container or an image that hold no variable or argument.
	inspectedFields = `.Id .ID .Name .Created .Image .State .State.* .RestartCount .Platform .Driver .Mounts .NetworkSettings .NetworkSettings.* .LogPath .Size .Os
		.Architecture .RepoTags .RepoDigests .RootFS.* .Config.Image .Config.ExposedPorts .Config.Hostname .Config.User .Config.WorkingDir .HostConfig.Memory
		.HostConfig.NetworkMode .HostConfig.PortBindings .HostConfig.RestartPolicy* .IPAddress .MacAddress .Gateway .HostPort .Source .Destination`
	helmValues  = "--set --set-string --set-json --set-literal --kube-version"
	kubeSecrets = "secret secrets secret/* secrets/* secret,* secrets,* *,secret* secrets.* secret.* *oauthaccesstoken* *oauthauthorizetoken* *oauthclient* token tokens token.* tokens.* *registrationtoken*"
)

var containerFamilies = []family{
	{
		commands: "docker|podman|nerdctl", risky: "-H --host --config --url --tlscacert --tlscert --tlskey", values: "-c --context --connection -l --log-level", flags: "-D --debug",
		contexts: "-c --context --connection", options: dockerOptions, text: dockerText,
		others: `attach|build|commit|cp|create|exec|export|import|kill|load|login|logout|pause|pull|push|rename|restart|rm|rmi|run|save|start|stop|tag|unpause|update|wait,
			builder|buildx|config|container|context|image|manifest|network|node|plugin|secret|service|stack|swarm|system|volume *`,
		readers: []program{
			{commands: "logs, container|service|pod logs", only: "-f"},
			{commands: `ps|images|version|info|stats|port|diff|events, container ps|stats|port|diff, system df|info|events, context show,
				container|image|network|volume|context|plugin|node|service|stack|secret|config|pod|machine|buildx|builder|checkpoint ls|list, system connection ls|list, container|image|network|volume|pod exists, image tree, machine info,
				node|service|stack|pod ps, stack services, network|context|node inspect, buildx|builder du|version`, text: "-f"},
			{commands: "search", packages: true, text: "-f"},
			{commands: "history, image history", never: "--no-trunc *json*", only: "-H --human"}, // in full, as in podman's JSON, it shows a build's arguments
			{commands: "volume|machine inspect", text: "-f"},
			{commands: "buildx|builder inspect"},
			{commands: "inspect, container|image inspect", script: "-f --format", harmless: showsNoEnvironment},
			{commands: "top, container top", operands: 2},
		},
		risks: []risk{
			{commands: `system|volume|image|container|network|builder|buildx|pod prune, system reset, rm|rmi, stack|kube down, machine reset, swarm leave,
				container|image|volume|network|stack|service|secret|config|node|pod|machine|buildx|builder|context|plugin|manifest|checkpoint rm|remove`, class: destructive, reason: "deletes data"},
			{commands: "run|exec|create", when: "--privileged --pid=host* /:* *docker.sock*", class: privileged, reason: "gives a container the host"},
			{commands: "inspect, container inspect", when: "*.env*", class: secret, reason: "prints a container's environment"},
			{commands: "swarm join-token|unlock-key", class: secret, reason: printsCredentials},
			{commands: "secret inspect", when: "--showsecret", class: secret, reason: printsSecrets},
		},
	},
	{
		commands: "docker|podman|nerdctl compose, docker-compose|podman-compose", risky: "--env-file --project-directory", flags: "--no-ansi --compatibility",
		values: "-f --file -p --project-name --profile --ansi --progress", files: "-f --file", never: "*github.com/*", // which it clones
		options: dockerOptions + " --services --status --no-color --no-log-prefix --index --protocol --short --json", text: dockerText,
		others: "build|config|cp|create|down|exec|kill|pause|pull|push|restart|rm|run|start|stop|unpause|up|wait|watch",
		readers: []program{
			{commands: "ps|ls|images|top|port|stats|events|volumes|version"},
			{commands: "logs", only: "-f"},
			{commands: "config", needs: "--services --volumes --networks --profiles", only: "--volumes --networks --profiles"},
		},
		risks: []risk{
			{commands: "down|rm", when: "-v --volumes --rmi", class: destructive, reason: "deletes volumes"},
			{commands: "rm", class: destructive, reason: "deletes data"},
			{commands: "config|convert", unless: "-q --quiet --services --volumes --networks --profiles --images --help", class: secret, reason: "prints settings with the values from .env"},
		},
	},
	{
		commands: "kubectl|oc", anywhere: true, flags: "--warnings-as-errors --match-server-version",
		values: "-n --namespace --context --request-timeout -o --output -l --selector", risky: "--kubeconfig -s --server --token --as --as-group --as-uid --user --cluster --cache-dir --certificate-authority --client-certificate --client-key -v --v",
		options: `-A --all-namespaces --all -w --watch --watch-only --output-watch-events --show-labels --show-kind --show-managed-fields --show-events --no-headers --client
			--short --containers --sum --recursive --list -q --quiet --ignore-not-found --namespaced --name-only --show-capacity
			--show-swap --use-protocol-buffers --allow-missing-template-keys --server-print --cached`,
		text: `--field-selector -c --container --tail --since --since-time --sort-by -L --revision --template --api-group --api-version --verbs --categories --chunk-size
			--subresource --timeout --for --types --label-columns --pod-running-timeout`,
		never: "*-file=* *template-file* *jsonpath-file* *columns-file* *templatefile*",
		others: `annotate|apply|attach|autoscale|cordon|cp|create|debug|delete|diff|drain|edit|exec|expose|kustomize|label|patch|port-forward|proxy|replace|run|scale,
			taint|uncordon, auth|certificate|config|rollout|set *`,
		readers: []program{
			{commands: `get|describe|top|version|explain|api-resources|api-versions|events|wait|options|completion, rollout status|history, plugin list, auth whoami,
				config current-context|get-contexts|get-clusters|get-users`},
			{commands: "logs", only: "-f --follow -p --previous --all-containers --all-pods --timestamps --prefix --limit-bytes --max-log-requests --ignore-errors"},
			{commands: "cluster-info", operands: 1},
			{commands: "auth can-i", text: "--as --as-group"},
			{
				commands: "apply|run, create deployment|deploy|namespace|ns|job|cronjob|serviceaccount|sa|role|configmap|cm", script: "--dry-run", harmless: isDryRun,
				values: "-f --filename", text: "--image --port --replicas --schedule --restart --labels --verb --resource --from-literal",
			},
		},
		risks: []risk{
			{commands: "delete|drain, adm prune|drain", class: destructive, reason: tearsDown},
			{commands: "replace|apply", when: "--force --prune", class: destructive, reason: deletesResources},
			{commands: "apply", when: "-o --output --template", class: asks, reason: "prints the live objects, which may be secrets"},
			{commands: "config delete-*", class: destructive, reason: "deletes a login or a cluster's address"},
			{commands: "scale", when: "--replicas=0*", class: privileged, reason: stopsService},
			{commands: "create clusterrolebinding|rolebinding", class: identity, reason: changesAccess},
			{commands: "create token", class: secret, reason: printsCredentials},
			{commands: "whoami", when: "-t --show-token", class: secret, reason: printsCredentials},
			{commands: "config view", when: "--raw --flatten", class: secret, reason: printsCredentials},
			{commands: "get|describe|wait", when: kubeSecrets, class: secret, reason: printsSecrets},
		},
	},
	{
		commands: "helm", anywhere: true, values: "-n --namespace --kube-context", risky: "--kubeconfig --kube-apiserver --kube-token --kube-as-user",
		options: "--short --no-headers --max --max-col-width --revision --version --devel --color --colour --no-descriptions --fail-on-no-result",
		others:  "create|env|install|package|pull|push|rollback|template|test|uninstall|upgrade|verify, dependency|get|plugin|registry|repo *",
		readers: []program{
			{commands: "list|ls", text: "-o --output -f --filter -l --selector -m",
				only: "-A --all-namespaces -a --all -q -d --date -r --reverse --deployed --failed --pending --superseded --uninstalled --uninstalling --offset --time-format --debug"},
			{commands: "history|hist|version|completion, repo|plugin list|ls, get metadata", text: "-o --output --template"},
			{commands: "search repo|hub", only: "-l --versions -r --regexp --list-repo-url", text: "-o --output"},
			{commands: "status", only: "--show-desc --show-resources"}, // as JSON it prints the values
			{commands: "show|inspect chart|readme|crds|values|all, dependency|dep list|ls", role: reads, text: "--jsonpath"},
			{commands: "lint", role: reads, only: "--strict --quiet --with-subcharts --debug --skip-schema-validation", text: helmValues, values: "-f --values"},
			{commands: "template", role: reads, deep: "*", only: "--debug --include-crds --skip-crds --skip-tests --no-hooks", text: helmValues + " -s --show-only", values: "-f --values"},
		},
		risks: []risk{
			{commands: "uninstall|delete|del|un, plugin uninstall|rm|remove, repo remove|rm", class: destructive, reason: tearsDown},
			{commands: "get values|all|manifest|hooks", class: secret, reason: "prints settings that hold secrets"},
		},
	},
	{
		commands: "kind", options: "--name", text: "-n", others: "create|delete|load|export *", readers: []program{{commands: "version, get clusters|nodes"}},
		risks: []risk{{commands: "get kubeconfig", class: secret, reason: printsCredentials}},
	},
	{
		commands: "crictl", options: "-a --all -q --quiet -l --latest -v --verbose --no-trunc --state --name --pod --tail --since", text: "-o --output", others: "pull|exec|rm|rmi",
		readers: []program{{commands: "ps|pods|images|logs|stats|statsp|imagefsinfo|version"}},
	},
	{commands: "colima|limactl|multipass", options: "--json", others: "start|stop|delete", readers: []program{{commands: "list|ls"}}},
	{commands: "virsh", options: "--all --inactive --name --details", readers: []program{{commands: "list|dominfo|domstate|domblklist|domiflist|net-list|pool-list|nodeinfo|version", packages: true}}},
	{
		commands: "k3d", options: "--no-headers", others: "cluster|node|registry *", readers: []program{{commands: "version, cluster|node|registry list|ls"}},
		risks: []risk{{commands: "kubeconfig get|print|show", class: secret, reason: printsCredentials}},
	},
	{
		commands: "minikube", values: "-p --profile", targets: "-p --profile", anywhere: true, options: "--short", others: "start|stop|delete",
		readers: []program{{commands: "status|version|ip, addons|node|service|profile list, image ls|list", operands: 1}},
	},
	{
		commands: "eksctl", options: "--name --cluster --namespace --all-regions", text: "-r --region -p --profile -o --output -n -c", others: "create|delete|get|upgrade|scale *",
		readers: []program{{commands: "version|info, get cluster|clusters|nodegroup|nodegroups|addon|addons|fargateprofile|iamserviceaccount|iamidentitymapping"}},
	},
	{
		commands: "flux", values: "-n --namespace --context", targets: "-n --namespace --context", anywhere: true, options: "-A --all-namespaces -w --watch --no-header --status-selector --level --kind --name --tail --since --for --client",
		others: "bootstrap|create|delete|install|reconcile|resume|suspend|uninstall", readers: []program{{commands: "get|logs|events|stats|tree|version"}},
	},
	{
		commands: "argocd", options: "--grpc-web --client --short --project", text: "-l --selector -p", others: "login, app|appset|cluster|proj|repo *",
		readers: []program{{commands: "version, app|appset|cluster|proj|repo list, app get|history|resources, proj get, account get-user-info|can-i"}},
	},
}
