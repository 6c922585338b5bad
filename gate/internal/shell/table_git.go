package shell

const (
	gitText    = "-n -S -G --grep --author --since --until --after --before"
	gitWriters = "--output --ext-diff --textconv --show-signature --help"
	// gitSwitches are everyday flags of git log that take no value.
	gitSwitches = "--oneline --stat --shortstat --numstat --name-only --name-status --follow --graph --all --no-merges --reverse -p --patch"
	// commitFilters choose commits, and add nothing to their hashes.
	commitFilters      = "-n --max-count --all --no-merges --merges --first-parent --reverse --grep --author --since --until --after --before"
	refFilters         = "--list -l --contains --no-contains --merged --no-merged --points-at"
	refFormats         = "-i --ignore-case --color --no-color --column --no-column --omit-empty"
	gitHubRoutes       = "repos/* user user/* users/* orgs/* search/* notifications* rate_limit meta licenses* gitignore/* gists issues issues?* advisories* emojis versions zen"
	gitHubSecretRoutes = "*://* *secret* *variables* *hooks* *keys* *token* *..* *%*"
	configFlags        = `--global --local --system --worktree --show-origin --show-scope --name-only -z --null --includes --no-includes --bool --int --path`
)

var gitFamilies = []family{
	{
		commands: "git", local: true, folder: "-C", risky: "-c --git-dir --work-tree --namespace --config-env",
		flags:   "--no-pager -P --no-optional-locks --literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs --no-replace-objects --no-lazy-fetch --no-advice",
		presets: "-c:color.ui=* -c:color.diff=* -c:color.status=* -c:core.quotepath=* -c:core.pager=cat -c:core.pager= -c:core.fsmonitor=false",
		help:    "-h", // --help and `git help log` run the viewer that the repository names
		others: `add|am|apply|archive|bisect|checkout|cherry-pick|clone|commit|fetch|format-patch|gc|init|merge|pull|rebase|reset|restore|revert,
			switch|ls-remote|update-index|update-ref`,
		readers: []program{
			{commands: "log|whatchanged|shortlog|rev-list", role: reads, history: true, never: gitWriters, text: gitText, values: "-L", deep: "--no-index"},
			{commands: "show|diff|diff-tree|diff-index|diff-files|range-diff, stash|reflog show, stash list", role: reads, never: gitWriters, text: gitText, values: "-L", deep: "--no-index"},
			{commands: "reflog", role: reads, never: gitWriters + " expire delete drop write", text: gitText},
			{commands: "blame|annotate|cat-file", role: reads, never: gitWriters + " --filters --batch --batch-command", text: "-L", values: "-S"},
			{commands: "grep", role: searches, script: "-e", text: "-A -B -C -m", values: "-f", deep: "*", never: "-O --open-files-in-pager --textconv --help"},
			{commands: `status|ls-files|ls-tree|rev-parse|describe|merge-base|name-rev|show-ref|show-branch|for-each-ref|count-objects|cherry,
				check-ignore|check-attr|version, worktree list, submodule status, remote get-url, sparse-checkout|notes list`, role: lists, never: "--help"},
			{commands: "help", only: "-a --all -g --guides -c --config --verbose", operands: 1},
			{commands: "check-ref-format|check-mailmap, notes show|get-ref, bisect log|terms", only: "--branch --normalize --allow-onelevel"},
			{commands: "notes|submodule, rerere status|remaining", only: "-", operands: 1},
			{commands: "stripspace|patch-id|show-index|column|get-tar-commit-id", only: "-s --strip-comments -c --comment-lines --stable --unstable --mode --width", operands: 1},
			{commands: "var", only: "-", operands: 2},
			{commands: "verify-pack", role: lists, only: "-v -s --verbose --stat-only"},
			{commands: "hash-object", role: reads, only: "--stdin --no-filters", text: "-t"},
			{commands: "fsck", only: "--full --tags --root --cache --name-objects --no-progress --dangling --no-dangling --unreachable --no-reflogs --strict --connectivity-only --verbose"},
			{commands: "branch", operands: 1, unless: refFilters, text: "--sort --format",
				only: refFilters + " " + refFormats + " -a -r -v --all --remotes --verbose --show-current --abbrev --no-abbrev"},
			{commands: "tag", operands: 1, unless: refFilters, text: "--sort --format", only: refFilters + " " + refFormats + " -n"},
			{commands: "clean", role: lists, needs: "-n --dry-run", only: "-n --dry-run -d -x -X -f --force"},
			{commands: "apply", role: reads, needs: "--check --stat --numstat --summary", only: "--check --stat --numstat --summary -v --verbose -R --reverse", text: "-p"},
			{commands: "bundle verify|list-heads", role: reads, only: "-q --quiet"},
			{commands: "remote", operands: 1, only: "-v --verbose"},
			{commands: "symbolic-ref", operands: 2, only: "--short -q --quiet"},
			{commands: "config", operands: 2, ordered: true, unless: "--get --get-all --get-regexp", never: "edit", text: "--type", only: configFlags + " --get --get-all --get-regexp -l --list --fixed-value --no-type"},
			{commands: "config get|list", only: configFlags + " --all --regexp"},
			{commands: "rm", role: removes, deep: "-r -R --recursive"},
			{commands: "mv", role: moves, values: "-t --target-directory", deep: "*"},
		},
		risks: []risk{
			{commands: "rm", when: "-r -R --recursive", unless: "--cached", class: destructive, local: true, reason: "deletes a whole tree"},
			{commands: "push", when: "-f --force --force-with-lease -d --delete --mirror --prune +* :*", class: destructive, reason: "overwrites or deletes remote history"},
			{commands: "reset", when: "--hard", class: destructive, local: true, reason: discardsWork},
			{commands: "clean", unless: "-n --dry-run", class: destructive, local: true, reason: "deletes untracked files"},
			{commands: "checkout", when: "-f --force . ./ -- -B", class: destructive, local: true, reason: discardsWork},
			{commands: "switch", when: "-f --force --discard-changes", class: destructive, local: true, reason: discardsWork},
			{commands: "restore", unless: "--staged -S", class: destructive, local: true, reason: discardsWork},
			{commands: "restore", when: "--worktree -W", class: destructive, local: true, reason: discardsWork},
			{commands: "branch", when: "-D -f --force", class: destructive, local: true, reason: "can lose unmerged commits"},
			{commands: "stash drop|clear, reflog expire|delete|drop, filter-branch|filter-repo|prune", class: destructive, local: true, reason: "loses history"},
			{commands: "gc|update-ref, worktree remove, submodule deinit", when: "--prune -d -f --force", class: destructive, local: true, reason: "loses history or work"},
			{commands: "credential|credential-store|credential-osxkeychain", class: secret, reason: printsCredentials},
			{commands: "config", when: credentialKeys, class: secret, reason: "handles credentials"},
			{commands: "push|fetch|pull|clone|ls-remote, remote update|show|prune", class: network, reason: "uses the network"},
		},
	},
	{
		commands: "gh", values: "-R --repo", targets: "-R --repo", anywhere: true, addresses: "https://github.com https://gist.github.com", repositories: true,
		never: "--web --hostname *env*", // its jq can read the environment
		text:  "-L -s -A -l -b -B -H -S -q --jq --template --search --base --head --branch --label",
		others: `api|browse|status|completion|environment|formatting|reference|exit-codes, alias|auth|cache|codespace|config|gist|gpg-key|issue|label|org|pr|project|release|repo|ruleset|run|search *,
			secret|ssh-key|variable|workflow *, extension install|remove|upgrade|create`,
		readers: []program{
			{commands: "run list|ls", only: "-a --all -c --commit --created -e --event --limit --status -u --user --workflow --json", text: "-w"},
			{commands: `pr|issue|release|repo|workflow|label|gist|project|ruleset|rs|cache|codespace|cs|agent-task|org|discussion|secret|ssh-key|gpg-key|alias|extension|ext list|ls,
				pr|issue|run|release|repo|workflow|project|ruleset|rs|codespace|cs|agent-task|discussion|gist view, pr diff|checks|status, issue status, run watch, ruleset|rs check,
				project field-list|item-list, repo autolink|deploy-key|gitignore|license list|ls, repo autolink|gitignore|license view, extension|ext search,
				search issues|prs|repos|code|commits, status|version|completion`, never: "-w"},
			{commands: "repo set-default", needs: "-v --view", only: "-v --view", operands: 1},
			{commands: "auth status", only: "-a --active", text: "--json"},
			{commands: "config list|ls", only: "-", operands: 1},
			{commands: "config get editor|git_protocol|pager|browser|prompt", only: "-"},
		},
		risks: []risk{
			{commands: `repo|release|issue|gist|secret|variable|run|project|cache|label|codespace|cs|ssh-key|gpg-key delete, secret|variable remove, release delete-asset,
				project item-delete|field-delete, repo deploy-key|autolink delete`, class: destructive, reason: deletesPublished},
			{commands: "api", when: deleteRequest, class: destructive, reason: "sends a DELETE request"},
			{commands: "ssh-key add, repo deploy-key add, secret set", class: identity, reason: changesAccess},
			{commands: "repo edit", when: "--visibility", class: identity, reason: changesAccess},
			{commands: "auth token|git-credential, config get oauth_token", class: secret, reason: printsCredentials},
			{commands: "auth status", when: "-t --show-token", class: secret, reason: printsCredentials},
		},
	},
	{
		commands: "svn", options: "-v --verbose -q --quiet --xml --summarize --show-item", text: "-l --limit -r --revision -c --change", others: "add|checkout|commit|update",
		readers: []program{{commands: "status|st|info|log|list|ls", role: lists}, {commands: "diff|di|blame", role: reads}},
	},
	{
		commands: "glab", values: "-R --repo", targets: "-R --repo", anywhere: true, addresses: "https://gitlab.com", repositories: true,
		options: `-A --all -c --closed --comments -M --merged --opened -d --draft --mine --assignee --author --reviewer --label --not-label --milestone --search --group
			--source-branch --target-branch --branch --ref --status --order --sort --page --per-page --output --color --raw --compact --system-logs --member --starred`,
		text:   "-a -l -m -g -b -p -P -F",
		others: "api, auth|ci|issue|label|mr|release|repo|variable *",
		readers: []program{
			{commands: `mr|issue|incident|release|repo|label|milestone|ci|pipeline|schedule|ssh-key|deploy-key|alias list|ls, mr|issue|incident|release|repo view,
				mr diff|approvers|issues, ci|pipeline status|trace, repo search|contributors, auth status, version`},
		},
		risks: []risk{
			{commands: "variable get|list|ls|export, token create|rotate, config get token, auth git-credential", class: secret, reason: printsCredentials},
			{commands: "auth status", when: "-t --show-token", class: secret, reason: printsCredentials},
		},
	},
}
