package shell

// These tables tell a subcommand from an operand, so that a grant names the one and never the other.
const (
	// plainPrograms have no subcommands.
	plainPrograms = `pytest py.test nosetests jest mocha ava rspec phpunit ctest tox nox tsc eslint prettier stylelint black isort flake8
		pylint mypy pyright pyflakes pycodestyle pyreverse rubocop shellcheck shfmt rustfmt goimports staticcheck clang-format clang-tidy
		gcc g++ cc c++ clang clang++ rustc javac ld ar strip protoc pandoc msgfmt sphinx-build sphinx-apidoc esbuild ffmpeg ffprobe
		ln zip patch dos2unix mktemp rimraf scp dd kill pkill killall cd pushd popd date ps printf printenv test set wait open xdg-open`
	// serviceTools take the name of a service first, which may look like a verb: aws deploy.
	serviceTools = "aws gcloud az"
	// verbs end a subcommand: what follows one is an operand.
	verbs = `add am analyze append apply approve archive attach audit bench build bump bundle cancel cat check checkout cherry clean clear clippy
		clone close commit compile connect convert copy cp create decrypt del delete deploy describe destroy detach dev diff disable
		disconnect doctor down downgrade download drop dump edit enable encrypt erase export fetch find fix flush fmt format generate
		get help history i import info init insert inspect install invoke kill link lint list load lock log login logout logs ls merge
		move mv new open pack patch pause ping plan preview print promote prune publish pull purge push put query read rebase rebuild
		refresh register reinstall reload remove rename replace reset resolve restart restore resume revert revoke rm rollback rotate
		save scale scan search seed send serve set show sign start status stop submit switch sync tag tail terminate test tidy truncate
		typecheck undo uninstall unlink unlock unregister unset up update upgrade upload use validate verify version vet view watch wipe write`
	// leadingVerbs are followed by a task or by another subcommand.
	leadingVerbs = `run exec execute call migrate release backup snapshot`
	// nouns name a group of subcommands, or what a verb acts on.
	nouns = `all account app apps bucket buckets cache cluster clusters config container containers data database databases db
		deployment deployments domain domains env function functions image images index instance instances job jobs migration migrations
		model node nodes package plugin plugins project projects queue repo schema server service services site stack state storage
		table tables volume volumes workspace`
	// secretWords are the flags and subcommands that a secret may follow.
	secretWords = `*pass* *token* *secret* *key* *auth* *credential* *login* *pw* *bearer* *cookie* *otp* *-pin pin unlock`
	// fileTypes tell main.go from ecto.migrate.
	fileTypes = `c cc cfg conf cpp cs css csv db go gz h hpp html ini ipynb java jpeg jpg js json jsonl jsx kt lock log md mjs cjs pdf
		php png prisma proto py rb rs rst scss sh sql sqlite svg swift tar tex tf tgz toml ts tsv tsx txt vue xlsx xml yaml yml zip`
)
