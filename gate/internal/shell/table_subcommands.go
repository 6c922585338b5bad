package shell

import "github.com/mcpgate/mcpgate/internal/lexicon"

// These tables and the lexicon's verbs tell a subcommand from an operand, so that a grant names the one and never the other.
var (
	// plainPrograms have no subcommands.
	plainPrograms = lexicon.NewSet(`pytest py.test nosetests jest mocha ava rspec phpunit ctest tox nox tsc eslint prettier stylelint black isort flake8
		pylint mypy pyright pyflakes pycodestyle pyreverse rubocop shellcheck shfmt rustfmt goimports staticcheck clang-format clang-tidy
		gcc g++ cc c++ clang clang++ rustc javac ld ar strip protoc pandoc msgfmt sphinx-build sphinx-apidoc esbuild ffmpeg ffprobe
		ln zip patch dos2unix mktemp rimraf scp dd kill pkill killall cd pushd popd date ps printf printenv test set wait open xdg-open`)
	// nouns name a group of subcommands, or what a verb acts on.
	nouns = lexicon.NewSet(`all account app apps bucket buckets cache cluster clusters config container containers data database databases db
		deployment deployments domain domains env function functions image images index instance instances job jobs migration migrations
		model node nodes package plugin plugins project projects queue repo schema server service services site stack state storage
		table tables volume volumes workspace`)
	// fileTypes tell main.go from ecto.migrate.
	fileTypes = lexicon.NewSet(`c cc cfg conf cpp cs css csv db go gz h hpp html ini ipynb java jpeg jpg js json jsonl jsx kt lock log md mjs cjs pdf
		php png prisma proto py rb rs rst scss sh sql sqlite svg swift tar tex tf tgz toml ts tsv tsx txt vue xlsx xml yaml yml zip`)
)
