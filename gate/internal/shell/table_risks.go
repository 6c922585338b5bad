package shell

import "github.com/mcpgate/mcpgate/annotations"

const (
	destructive = annotations.Destructive
	privileged  = annotations.PrivilegedAdmin
	identity    = annotations.IdentityAccess
	secret      = annotations.SecuritySensitive
	network     = annotations.NetworkOpenWorld
	asks        = annotations.ProcessExecution

	discardsWork      = "discards uncommitted work"
	printsCredentials = "prints credentials"
	printsSecrets     = "prints secrets"
	deletesPublished  = "deletes something published"
	changesAccess     = "changes who has access"
	tearsDown         = "tears down infrastructure"
	deletesResources  = "deletes resources"
	stopsService      = "takes a system out of service"
	erasesDisk        = "can erase a disk"
	administers       = "administers the machine"
	removesTools      = "removes packages from the machine"
	mayHoldSecrets    = "prints settings that may hold secrets"

	credentialKeys = "*token* *password* *extraheader* *_auth*"
	deleteRequest  = "delete -xdelete --method=delete* --request=delete*"

	clouds = `aws|gcloud|gsutil|bq|az|doctl|hcloud|linode-cli|oci|eksctl|heroku|fly|flyctl|vercel|netlify|wrangler|railway|supabase|firebase,
		rclone|s3cmd|mc|argocd|flux|kind|minikube|k3d|kops|virsh|nomad|consul|etcdctl|vault|glab|kafka-topics|kafka-topics.sh,
		pulumi|colima|limactl|skopeo|crane|istioctl|nmcli`
	teardown = `delete delete-* destroy terminate-* purge purge-* deregister-* batch-delete-* rb rm remove uninstall undefine reset del
		*:delete *:destroy *:remove *:clear *:unset *:reset schedule-key-deletion --delete --delete-* --terminate-instances -purge`
)

// Patterns that are not flags are matched against arguments in lower case.
var risks = []risk{
	{commands: "rm", when: "-r -R --recursive", class: destructive, local: true, reason: "deletes a whole tree"},
	{commands: "rimraf|shred|srm|wipe", class: destructive, local: true, reason: "deletes files for good"},
	{commands: "rd|rmdir|del|erase|remove-item|ri", when: "/s -recurse", class: destructive, local: true, reason: "deletes a whole tree"},
	{commands: "rsync", when: "--delete* --del --remove-source-files", class: destructive, local: true, reason: "deletes files"},
	{commands: "truncate", class: destructive, local: true, reason: "discards the content of files"},
	{commands: "mv", when: "/dev/null", class: destructive, local: true, reason: "discards files"},
	{commands: "dpkg", when: "-r -P --remove --purge", class: destructive, reason: removesTools},
	{commands: "rpm", when: "-e --erase", unless: "-q --query", class: destructive, reason: removesTools},
	{commands: "pacman|yay|paru", when: "-R --remove", class: destructive, reason: removesTools},
	{commands: "journalctl", when: "--vacuum-*", class: destructive, reason: "deletes logs"},
	{commands: "crontab", when: "-r", class: destructive, reason: "deletes all scheduled jobs"},
	{commands: `mkfs|mkfs.ext2|mkfs.ext3|mkfs.ext4|mkfs.xfs|mkfs.btrfs|mkfs.vfat|mkfs.fat|mkfs.ntfs|mkfs.exfat|mke2fs|mkswap|wipefs|blkdiscard,
		fdisk|sfdisk|gdisk|sgdisk|cfdisk|parted|lvremove|vgremove|pvremove|diskpart|format`, class: destructive, reason: erasesDisk},
	{commands: "cryptsetup|btrfs", when: "erase* luksformat delete*", class: destructive, reason: erasesDisk},

	{commands: "svn|hg revert, hg purge", class: destructive, local: true, reason: discardsWork},
	{commands: "svn delete|del|remove|rm", when: "*://* ^/* --force", class: destructive, reason: "loses history or work"},
	{commands: "git-filter-repo", class: destructive, local: true, reason: "loses history"},

	{commands: "cdk|cdktf|vagrant|sst destroy, serverless|sls remove, sam delete, kubeadm reset", class: destructive, reason: tearsDown},
	{commands: "terraform|tofu|terragrunt apply|run|run-all", when: "-destroy --destroy destroy -auto-approve --auto-approve", class: destructive, reason: "can tear down infrastructure unreviewed"},
	{commands: clouds, when: teardown, class: destructive, reason: deletesResources},
	{commands: `crictl rm|rmi|rmp, multipass delete|purge, ollama rm, rclone deletefile|sync|cleanup|rmdir|rmdirs, bq truncate, pulumi dn, fly|flyctl secrets unset,
		vault secrets|auth disable, virsh vol-delete|vol-wipe|pool-delete|snapshot-delete, security delete-keychain|delete-generic-password|delete-internet-password`,
		class: destructive, reason: deletesResources},
	{commands: "curl|http|xh", when: deleteRequest, class: destructive, reason: "sends a DELETE request"},
	{commands: "dropdb", class: destructive, reason: "drops a database"},
	{commands: "pg_restore|mongorestore", when: "-c --clean --drop", class: destructive, reason: "drops data"},
	{commands: "redis-cli|valkey-cli|mysqladmin", when: "flushall flushdb drop", class: destructive, reason: "drops a database"},
	{commands: "mongo|mongosh", when: "*dropdatabase* *.drop(* *deletemany({})* *remove({})*", class: destructive, reason: "drops data"},
	{commands: "rails|rake|prisma|artisan|php|django-admin|flyway|liquibase|sequelize|sequelize-cli|mix|alembic|knex|typeorm|drizzle-kit", class: destructive, reason: "drops a database",
		when: "db:drop* db:reset db:purge db:wipe migrate:fresh migrate:reset reset flush drop-all ecto.drop ecto.reset downgrade schema:drop db:migrate:undo:all --force-reset --accept-data-loss"},
	{commands: "python|python3|node|ruby|perl", when: "*shutil.rmtree* *rmsync(* *rm_rf*", class: destructive, local: true, reason: "deletes a tree"},
	{commands: "python|python3|node|ruby|perl", when: "flush reset_db", class: destructive, reason: "deletes a database"},

	{commands: `sudoedit|nsenter|killall5|shutdown|reboot|halt|poweroff|init|telinit|umount|swapoff|modprobe|insmod|rmmod|iptables|ip6tables|nft|ufw|firewall-cmd,
		pfctl|setenforce|setcap|chattr|visudo|csrutil|spctl`, class: privileged, reason: administers},
	{commands: "redis-cli|valkey-cli", when: "shutdown", class: privileged, reason: stopsService},
	{commands: "service", when: "start stop restart", class: privileged, reason: administers},
	{commands: "sysctl", when: "-w *=*", class: privileged, reason: administers},
	{commands: "mount", when: "*/*", class: privileged, reason: administers},
	{commands: "chmod", when: "*777 *666 *+s a+rwx a+rw a+w o+w o+rw o+rwx 4755 2755", class: privileged, reason: "opens files to everyone or sets their user"},
	{commands: "chown", when: "-R --recursive root root:*", class: privileged, reason: "changes who owns files"},
	{commands: "useradd|userdel|usermod|adduser|deluser|groupadd|groupdel|gpasswd|passwd|chpasswd|createuser|dropuser|ssh-copy-id",
		class: identity, reason: changesAccess},

	{commands: `security find-generic-password|find-internet-password|dump-keychain|export, secret-tool lookup|search, keyring get, pass|gopass,
		op read|inject, op item get, bw get|list|export, vault read|print, vault kv get, vault token create|lookup, doppler secrets,
		railway variables, tmux show-environment`, class: secret, reason: printsCredentials},
	{commands: "python|python3|node|ruby|perl|php", when: `*('.env'* *(".env"*`, class: secret, reason: "opens a file of secrets"},
	{commands: "gpg|gpg2", when: "--export-secret*", class: secret, reason: "prints private keys"},
	{commands: "sops|ansible-vault", when: "-d --decrypt decrypt view", class: secret, reason: printsSecrets},
	{commands: "python|python3|node", when: "*print(os.environ)* *log(process.env)*", class: secret, reason: "prints the environment"},

	{commands: `curl|wget|http|https|xh|aria2c|ssh|scp|sftp|ftp|telnet|nc|ncat|netcat|socat|ping|ping6|dig|nslookup|host|whois|traceroute|nmap`, class: network, reason: "uses the network"},
	{commands: "rsync", when: "*:*", class: network, reason: "uses the network"},

	{commands: "go run|generate, cargo|dotnet|swift|composer|bun|deno|yarn run, apt-get|dnf|yum|apk install", class: asks, reason: "runs code"},
	{commands: "bzip2|bunzip2|xz|unxz|zstd|unzstd", when: "-d --decompress", unless: "-c --stdout", class: asks, reason: "writes a file"}, // the last mode wins over -t
	{commands: "npm|pnpm run", when: "*", class: asks, reason: "runs code"},
}

// senders push, publish, deploy or mail.
var senders = []usage{
	{commands: "git push|send-pack|http-push|send-email|imap-send, git-push|sendmail|mail|mailx|s-nail|mutt|neomutt|msmtp|ssmtp|swaks|semantic-release|release-it"},
	{commands: "git subtree|lfs|svn|p4, hg|jj|docker|podman|buildah|helm|oras|crane|gem|nuget|dotnet|pod|buf|dvc", when: "push --push dcommit submit"},
	{commands: "svn", when: "commit ci import"},
	{commands: "npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|vsce|ovsx|cargo|poetry|uv|flit|hatch|pdm|maturin|dart|flutter|mix|sbt", when: "publish hex.publish deprecate", unless: "--dry-run"},
	{commands: "twine|cabal|stack|anaconda|conan|hf|huggingface-cli", when: "upload"},
	{commands: "python|python3", when: "twine"},
	{commands: "curl", when: "smtp://* smtps://*"},
	{commands: "mvn|mvnw|gradle|gradlew", when: "deploy deploy:* release:perform publish*", unless: "publishtomavenlocal"},
	{commands: "goreleaser", when: "release publish", unless: "--snapshot"},
	{commands: "vercel|netlify|firebase|fly|flyctl|wrangler|serverless|sls|cdk|sam|gcloud", when: "deploy publish --prod"},
	{commands: "kubectl|oc apply|create|patch|replace|scale|set|edit, helm install|upgrade|rollback, terraform|tofu|terragrunt apply, pulumi up", unless: "--dry-run*"},
	{commands: "aws", when: "send-email send-raw-email publish"},
	{commands: "gh|glab", unless: "clone checkout download"},
}

// rewriters write files that they are given, though it is not known which.
var rewriters = []usage{
	{commands: "sed|gsed|perl|ruby|awk|gawk|yq", when: "-i --in-place --inplace"},
	{commands: "ln|link|ed|ex|vi|vim|sponge|patch|rsync|scp|curl|wget|tar|unzip, git checkout|restore|config|apply"},
}

// configurers change which programs git or an MCP client will run, its hooks among them.
var configurers = []usage{
	{commands: "git config", when: `core.fsmonitor core.hookspath core.askpass core.gitproxy *pager pager.* *editor *command *.cmd *.program *.helper *.driver *.textconv
		*.external *.path alias.* filter.* hook.* url.* *.uploadpack *.receivepack init.templatedir edit -e --edit --rename-section rename-section`},
	{commands: "claude|codex|gemini", when: "add add-* remove set enable disable install uninstall link migrate reset-*"},
}
