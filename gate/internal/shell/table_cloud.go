package shell

const (
	// A service is listed once its reads have been looked through for secrets.
	awsServices = `accessanalyzer account acm acm-pca amp apigateway apigatewayv2 application-autoscaling appmesh apprunner appsync athena autoscaling backup batch bedrock
		budgets ce cloud9 cloudformation cloudfront cloudtrail cloudwatch codeartifact codebuild codecommit codeconnections codepipeline cognito-identity cognito-idp
		comprehend compute-optimizer configservice controltower cur datasync dax deploy detective dlm dms docdb dynamodb dynamodbstreams ec2 ecr ecr-public ecs efs eks
		elasticache elasticbeanstalk elb elbv2 emr emr-containers emr-serverless es events firehose fis fms freetier fsx glacier globalaccelerator glue guardduty health
		iam identitystore imagebuilder inspector2 iot kafka keyspaces kinesis kms lakeformation lambda license-manager lightsail logs macie2 memorydb mq neptune
		network-firewall networkmanager opensearch opensearchserverless organizations pi pipes pricing ram rds redshift redshift-data redshift-serverless resource-explorer-2
		resource-groups resourcegroupstaggingapi route53 route53domains route53resolver s3api s3control s3tables sagemaker savingsplans scheduler schemas secretsmanager
		securityhub service-quotas servicecatalog servicediscovery ses sesv2 shield sns sqs ssm sso-admin stepfunctions storagegateway sts support synthetics
		timestream-write transfer trustedadvisor vpc-lattice waf waf-regional wafv2 wellarchitected workspaces xray`

	gcloudGroups = `accelerator-types access-context-manager accounts addresses ai alloydb api-gateway api-keys apis app app-profiles artifacts asset auth
		backend-buckets backend-services backups batch batches bigtable billing buckets budgets builds certificate-manager certificates channels clusters commitments
		components composer compute config configs configurations connectors container custom-jobs dashboards databases dataflow dataproc datastore delivery-pipelines
		disk-types disks dns domain-mappings domains endpoints environments eventarc executions filestore firestore firewall-policies firewall-rules fleet
		folders forwarding-rules functions gateways groups health-checks http-health-checks https-health-checks iam identity images indexes instance-configs instance-groups
		instance-templates instances interconnects jobs keyrings keys kms levels locations logging logs machine-images machine-types managed managed-zones maps memberships
		memcache metrics models monitoring nats network-endpoint-groups networks node-pools notebooks objects operations org-policies organizations os-login packages
		peerings perimeters policies project-info projects providers pubsub queues recommendations recommender record-sets redis regions releases repos repositories
		reservations resource-manager resource-policies revisions roles rollouts routers routes rules runtimes scheduler schemas secrets security-policies
		service-accounts services shared-vpc sinks snapshots source spanner sql ssh-keys ssl-certificates ssl-policies storage subnets subscriptions tables tags
		target-http-proxies target-https-proxies target-pools target-ssl-proxies target-tcp-proxies targets tasks tiers topics tpus triggers unmanaged uptime url-maps
		users values versions views vpc-access vpn-gateways vpn-tunnels workbench worker-pools workflows workload-identity-pools zones composite flags
		iap web network-security server-tls-policies client-tls-policies authorization-policies address-groups gateway-security-policies security-profiles
		event-types ssl-certs client-certs server-ca-certs node-groups node-templates sole-tenancy packet-mirrorings service-attachments external-vpn-gateways
		network-firewall-policies attachments os-config patch-jobs api-configs workflow-templates autoscaling-policies feeds findings scc fields`

	azGroups = `a aaaa account acr action-group activity-log ad address-pool advisor afd aks alert api apim app app-insights appconfig application-gateway appservice
		artifacts asg assignment authorization-rule autoscale availability-set bastion batch bicep billing blob boards budget cdn certificate cloud cluster
		cname cognitiveservices collection component configuration consumer-group consumption container containerapp cosmosdb credential custom-domain database db
		definition definitions deployment devops diagnostic-settings directory disk dns elastic-pool endpoint env eventgrid eventhub eventhubs event-subscription extension
		express-route feature federated-credential file firewall firewall-rule flexible-server frontend-ip fs function functionapp group hostname hub identity image
		image-definition image-version invoice iot ip-config item iteration job key keys keyvault lb link local-gateway log-analytics log-profiles logicapp
		management-group manifest mariadb member metrics mi mongodb monitor mx mysql namespace nat gateway network network-rule nic nodepool ns nsg operation owner parameter
		peering permission pipelines plan policy pool postgres pr private-dns private-endpoint private-endpoint-connection probe profile project provider public-ip
		recommendation record-set redis ref replica replication repos repository resource reviewer revision role route route-table rule runs secret security server
		service servicebus set-definition share sig signalr signed-in-user slot sp sql sshkey ssl state staticwebapp storage sub subnet subscription synapse table
		task team topic traffic-manager txt user vault vm vmss vnet vnet-gateway vpn-connection watcher webapp webhook work-item workspace zone area wiki page membership artifact`
)

var cloudFamilies = []family{
	{
		commands: "aws", anywhere: true, services: awsServices, others: "... *, s3 *, configure", help: "help --help",
		flags:  "--no-cli-pager --no-paginate --no-sign-request --no-cli-auto-prompt",
		values: "--profile --region --output --query --color --cli-read-timeout --cli-connect-timeout --cli-binary-format", risky: "--endpoint-url --ca-bundle",
		// --debug prints the session's token, and a parameter in JSON can be any other.
		never:     "--endpoint-url --ca-bundle --no-verify-ssl --debug --cli-input-json --cli-input-yaml --cli-auto-prompt --unmask *file://* *fileb://*",
		addresses: "s3://* https://sqs.*.amazonaws.com", labels: "--region",
		readers: []program{
			{commands: `... list-*|describe-*|get-*|batch-get-*|batch-describe-*|search-*|lookup-*|head-*|validate-*|simulate-*|estimate-*|admin-get-*|admin-list-*,
				... wait, s3 ls, logs tail|filter-log-events, rds download-db-log-file-portion, sts decode-authorization-message,
				 dynamodb scan|query|transact-get-items, resource-explorer-2 search,
				configservice select-resource-config, route53 test-dns-answer, route53domains check-domain-availability, events test-event-pattern`},
			{commands: "configure list|list-profiles, configure get region|output", operands: 1},
		},
		risks: []risk{
			{commands: "... *-delete-*|remove-*|batch-remove-*|release-*|deprovision-*|force-delete-*", class: destructive, reason: deletesResources},
			{commands: "", when: "stop-instances stop-db-* disable-key", class: privileged, reason: stopsService},
			{commands: "iam", when: "create-* attach-* detach-* put-* add-* update-* remove-*", class: identity, reason: changesAccess},
			{commands: "", when: "authorize-security-group-* put-bucket-policy put-bucket-acl put-object-acl", class: identity, reason: changesAccess},
			{commands: "", class: secret, reason: printsCredentials,
				when: "get-secret-value batch-get-secret-value --with-decryption get-login-password get-session-token get-authorization-token get-token get-role-credentials assume-role create-access-key decrypt"},
			{commands: `... get-*token|get-*token-*|get-*credentials|get-credentials-*|get-*credentials-*|get-*-password|get-password-data|get-*secret|get-*-access-details|get-login|assume-role-*,
				configure export-credentials, configure get *key*|*token*|*secret*, s3control get-data-access, appsync|wafv2 list-api-keys, wafv2 get-decrypted-api-key,
				cognito-idp describe-user-pool-client|list-user-pool-client-secrets, codepipeline get-job-details|get-third-party-job-details|list-webhooks, ssm get-access-token,
				ec2 describe-vpn-connections|get-vpn-connection-device-sample-configuration, lightsail get-bucket-access-keys|download-default-key-pair, ... get-session-endpoint,
				kms generate-data-key|generate-data-key-pair, rds generate-db-auth-token, storagegateway describe-chap-credentials, apigateway get-usage-plan-key*`, class: secret, reason: printsCredentials},
			{commands: "apigateway get-api-key|get-api-keys", when: "--include-value --include-values", class: secret, reason: printsCredentials},
			{commands: `lambda get-function|get-function-configuration|list-functions|list-versions-by-function|get-layer-version|get-layer-version-by-arn|get-durable-*,
				ecs describe-*task-definition|describe-express-*, batch describe-jobs|describe-job-definitions|describe-service-job,
				codebuild batch-get-builds|batch-get-build-batches|batch-get-projects|batch-get-sandboxes,
				apprunner describe-service, elasticbeanstalk describe-configuration-settings, appsync get-*-environment-variables, autoscaling describe-launch-configurations,
				ec2 describe-launch-template-versions|get-launch-template-data|describe-spot-*-requests|describe-verified-access-trust-providers|get-active-vpn-*,
				glue get-connection|get-connections|get-job|get-jobs|batch-get-jobs, dms describe-endpoints, emr describe-security-configuration|describe-notebook-execution,
				firehose describe-delivery-stream, pipes describe-pipe, lightsail get-container-service*, imagebuilder get-image|get-image-recipe, iot get-topic-rule*,
				sagemaker describe-model|describe-*-job|describe-*-job-*|describe-*model-package|describe-inference-component|describe-*-lifecycle-config|batch-describe-*,
				sagemaker describe-algorithm|describe-monitoring-schedule|*-app-image-config*|list-candidates-*,
				cognito-idp describe-identity-provider|get-identity-provider-by-identifier|*-user-import-job*, eks *-eks-anywhere-*, kms get-parameters-for-import,
				sns get-platform-application-attributes|list-platform-applications,
				redshift describe-authentication-profiles, inspector2 get-code-security-integration, codecommit get-file|get-blob,
				 ... get-*presigned-url|get-*load-url*|get-*-links|get-*-snapshot-for-instance`,
				class: asks, reason: mayHoldSecrets},
			{commands: "ec2 describe-instance-attribute", when: "*userdata*", class: asks, reason: mayHoldSecrets},
			{commands: `s3api get-object|get-object-torrent|get-object-annotation, apigateway get-export|get-sdk, appsync get-introspection-schema, glacier get-job-output,
				cloudfront get-function|get-connection-function, codeartifact get-package-version-asset, lakeformation get-work-unit-results, schemas get-code-binding-source`, class: asks, reason: "writes a file"},
			{commands: "cognito-identity get-id, cloudtrail validate-logs, cognito-idp get-*-verification-code, stepfunctions get-activity-task, lakeformation get-work-units", class: asks, reason: "does more than read"},
		},
	},
	{
		commands: "gcloud", anywhere: true, services: "deploy run", groups: gcloudGroups, channels: "alpha beta preview", others: "... *, init, artifacts docker *",
		contexts: "--account --configuration --billing-project",
		flags:    "-q --quiet --no-user-output-enabled --user-output-enabled",
		values:   "--project --account --configuration --billing-project --format --flatten --verbosity", risky: "--flags-file --access-token-file --impersonate-service-account",
		never:     "--flags-file --impersonate-service-account --log-http --trace-token --credential-file-override --authority-selector --show-log *-file *-file=*",
		addresses: "gs://*", labels: "--region --location --zone --regions --locations --instance-region --instance-location locations/ regions/",
		readers: []program{
			{commands: `... list|describe|list-*|describe-*|get-iam-policy|get-ancestors|get-ancestors-iam-policy|get-health|get-status|get-server-config|get-named-ports,
				... get-effective-firewalls|get-serial-port-output|tail-serial-port-output|get-nat-mapping-info|search-all-resources|search-all-iam-policies|test-iam-permissions,
				... logs read|tail, ... operations wait, logging read|tail, builds log, storage ls|du, version|info|topic|cheat-sheet`},
			{commands: "config get|get-value", operands: 2},
		},
		risks: []risk{
			{commands: "... *-delete|remove-*", class: destructive, reason: deletesResources},
			{commands: "", when: "*-iam-policy-binding set-iam-policy set-password", class: identity, reason: changesAccess},
			{commands: "iam service-accounts keys create", class: identity, reason: changesAccess},
			{commands: "", when: "print-access-token print-identity-token print-refresh-token get-key-string get-auth-string config-helper", class: secret, reason: printsCredentials},
			{commands: "secrets versions access, auth describe, kms decrypt", class: secret, reason: printsSecrets},
			{commands: "config get|get-value", when: credentialKeys, class: secret, reason: printsCredentials},
			{commands: `functions describe, run services|revisions|jobs|worker-pools|instances describe, run jobs executions describe*, run jobs executions tasks describe,
				workflows describe, batch jobs describe, ai custom-jobs|models describe, run worker-pools revisions describe,
				app versions describe, composer environments describe, scheduler jobs describe, builds describe, builds triggers describe, tasks describe,
				monitoring channels|uptime describe|list|list-configs, builds triggers list`, class: asks, reason: mayHoldSecrets},
			{commands: `functions list, run services|revisions|jobs|worker-pools|instances list, run jobs executions list, run jobs executions tasks list,
				tasks list, workflows list, batch jobs list, ai custom-jobs|models list, run worker-pools revisions list,
				app versions list, composer environments list, scheduler jobs list, builds list`, when: "--format --flatten", class: asks, reason: mayHoldSecrets},
			{commands: "composer environments list-packages", class: asks, reason: "runs a command in the cluster"},
		},
	},
	{
		commands: "gsutil", flags: "-m -q", addresses: "gs://*", options: "-a -b -c -d -e -h -l -L -r -R -s -0", text: "-p", others: "cp|mv|rm|mb|rb|rsync|cat", help: "--help",
		readers: []program{{commands: "ls|du|stat|version, acl|cors|defacl|iam|label|lifecycle|logging|versioning|web|ubla|pap|retention|defstorageclass get, notification list"}},
		risks:   []risk{{commands: "iam|acl ch|set", class: identity, reason: changesAccess}, {commands: "hmac create, signurl", class: secret, reason: printsCredentials}},
	},
	{
		commands: "bq", anywhere: true, flags: "-q --quiet --headless", values: "--project_id --dataset_id --location --format", targets: "--project_id --dataset_id --location", labels: "--location", others: "cp|extract|load|mk|query|rm|update", help: "--help",
		options: "-a --all -d --datasets -j --jobs -p --projects -m --models --routines --schema --view --filter --max_results --max_rows --selected_fields --start_row", text: "-n",
		readers: []program{{commands: "ls|show|head|version|get-iam-policy"}},
	},
	{
		commands: "az", anywhere: true, services: "backup lock search snapshot tag", groups: azGroups,
		others: `... *, login|logout, account|group|resource lock *, consumption usage *, pipelines build *, webapp log *, webapp|functionapp config *,
			pipelines|servicebus|storage queue *`,
		flags: "--only-show-errors --verbose", values: "--subscription -o --output --query", targets: "--subscription",
		// @file gives any argument a file's content.
		never: `--debug @* *=@* --connection-string --blob-endpoint --file-endpoint --queue-endpoint --table-endpoint --service-endpoint --endpoint --account-endpoint --login
			--file -f --destination --suffix --show-secrets --show-values --include-keys --with-secrets --expand --open
			--include-full-endpoint-url --include-static-delivery-attribute-secret --include-user-data`,
		addresses: "https://dev.azure.com https://*.vault.azure.net",
		labels:    "-n --name --vault-name --hsm-name --account-name --registry -r --workspace-name",
		readers: []program{
			{commands: `... list|show|exists|list-*|show-*|wait|check-name|check-name-availability|get-instance-view|get-upgrades|get-versions|get-member-groups,
				webapp log tail, container logs, containerapp logs show, monitor log-analytics|app-insights query,
				account tenant list, boards query, bicep version, version`},
		},
		risks: []risk{
			{commands: "... *-delete|remove-*|untag", class: destructive, reason: deletesResources},
			{commands: "role assignment create, ad sp create-for-rbac", class: identity, reason: changesAccess},
			{commands: "", when: "get-access-token list-keys show-connection-string", class: secret, reason: printsCredentials},
			{commands: `... keys list|show|renew, ... list-*keys|list-*key|show-*key|list-*credential*|list-*connection-string*|list-publishing-*|show-secret|list-secrets|show-cd-url|generate-sas|get-*keys,
				webapp|functionapp|logicapp config appsettings|connection-string list, staticwebapp appsettings|secrets list, search admin-key|query-key list|show,
				keyvault secret show|download, storage account keys, acr credential show, appconfig credential list, signalr key list, containerapp secret list|show, containerapp job secret list|show,
				iot hub policy list|show, network vpn-connection show|show-device-config-script, containerapp env storage show`, class: secret, reason: printsSecrets},
			{commands: `container show|list, containerapp show|list, containerapp revision|job show|list, acr task show|list, acr task credential list, webapp|functionapp config container show,
				webapp|functionapp config backup show|list, webapp|functionapp deployment container|user show, monitor app-insights component show, iot hub show|list,
				batch task|job|pool show|list, vm|vmss extension show, network express-route peering show|list, network express-route show|list,
				network vpn-connection list, acr webhook list-events, monitor action-group show|list, keyvault secret show-deleted, appconfig revision list`,
				class: asks, reason: mayHoldSecrets},
		},
	},
	{
		// `validate`, `plan` and `graph` run the project's providers.
		commands: "terraform|tofu", folder: "-chdir", options: "-no-color", help: "-help --help -h",
		others: "apply|console|destroy|get|graph|import|init|login|logout|output|plan|refresh|show|taint|test|untaint|validate, state|workspace *",
		readers: []program{
			{commands: "version|modules, metadata functions, workspace list|show, state list", only: "-json"},
			{commands: "providers", operands: 1},
			{commands: "fmt", role: lists, needs: "-check", only: "-check -recursive -list", ordered: true, apart: true},
		},
		risks: []risk{
			{commands: "destroy, state rm, workspace delete", class: destructive, reason: tearsDown},
			{commands: "state pull", class: secret, reason: "prints settings that hold secrets"},
			{commands: "output|show", when: "-json -raw", class: secret, reason: "prints sensitive values"},
		},
	},
	{commands: "terragrunt", folder: "-chdir", risks: []risk{{commands: "destroy", class: destructive, reason: tearsDown}}},
	{
		commands: "pulumi", options: "-j --json -a --all", text: "-s --stack", others: "up|preview|destroy|refresh|new",
		readers: []program{{commands: "version|whoami, stack|plugin ls"}},
		risks: []risk{
			{commands: "destroy|down, stack rm", class: destructive, reason: tearsDown},
			{commands: "config|stack", when: "--show-secrets", class: secret, reason: printsCredentials},
		},
	},
	// Their other commands run the project's app.
	{commands: "cdk|cdktf|sam", others: "deploy|destroy|diff|init|synth|build|bootstrap", settings: "cdk.json cdktf.json"},
	{
		commands: "doctl", options: "--format --no-header --region --tag-name --public", text: "-o --output --context", others: "auth init",
		readers: []program{{commands: `version, account|balance get, projects|vpcs list|ls|get, kubernetes|k8s cluster list|ls|get, compute domain records list|ls,
			compute droplet|volume|image|snapshot|size|region|domain|firewall|load-balancer|ssh-key|tag|reserved-ip list|ls|get`}},
	},
	{
		commands: "hcloud", text: "-o --output -l --selector", options: "-", others: "context create",
		readers: []program{{commands: "version, context list|active, server|server-type|image|volume|network|firewall|load-balancer|floating-ip|ssh-key|location|datacenter list|describe"}},
	},
	{
		commands: "fly|flyctl", options: "-j --json --all --no-tail", text: "-a --app -r --region -o --org", others: "deploy|launch",
		readers: []program{{commands: "version|logs|releases, auth whoami, apps|volumes|ips|certs|orgs|regions|secrets list, scale show, platform regions", operands: 1}, {commands: "status", never: "-j --json"}},
		risks:   []risk{{commands: "auth token, tokens create", class: secret, reason: printsCredentials}},
	},
	{
		commands: "nomad|consul|vault", options: "-verbose -short -detailed", others: "agent|login", help: "-help --help -h",
		readers: []program{{commands: "version|status|members, job|node|alloc|deployment status, server members, catalog services|nodes|datacenters, secrets|auth|policy|namespace list", apart: true}},
	},
	{
		commands: "vercel", options: "--no-color", text: "-S --scope",
		readers: []program{{commands: "whoami|ls|list, project|projects|domains|alias|certs|dns|teams|env ls|list", packages: true}},
		risks:   []risk{{commands: "env pull", class: secret, reason: printsCredentials}},
	},
	{
		commands: "wrangler", options: "--json --name", text: "-e --env", others: "deploy|dev|login",
		readers: []program{{commands: "whoami, deployments|versions|d1|queues|secret list, kv namespace list, r2 bucket list, pages project list", operands: 1}},
	},
	{
		commands: "netlify|firebase", options: "--json", others: "deploy|login",
		readers: []program{{commands: "status|sites:list|projects:list|apps:list|functions:list", operands: 1}},
		risks:   []risk{{commands: "env:list|env:get|login:ci|functions:secrets:access", class: secret, reason: printsCredentials}},
	},
	{
		commands: "auth0", values: "--tenant", targets: "--tenant", flags: "--no-color --no-input", anywhere: true, options: "--json --csv", text: "-n --number -q --query -f --filter -s --sort", others: "login|logout",
		readers: []program{{commands: "apps|apis|roles|orgs|logs|tenants|domains list|ls, apis|roles|orgs|users|domains show, users search, logs tail"}},
		risks:   []risk{{commands: "apps|apis|roles|orgs|users|actions|rules|domains delete|rm", class: destructive, reason: deletesResources}},
	},
	{
		commands: "heroku", options: "--json -t --tail", text: "-a --app -n --num", others: "create|run",
		readers: []program{{commands: "version|apps|apps:info|ps|logs|releases|addons|domains|status|whoami|auth:whoami|pg:info|regions", operands: 1}},
		risks:   []risk{{commands: "auth:token|config|config:get|pg:credentials:url", class: secret, reason: printsCredentials}},
	},
}
