package gate_test

import (
	"strings"
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

// outcomes holds calls' arguments, one a line, by what must become of them.
type outcomes struct{ low, asks, critical string }

func (l outcomes) check(t *testing.T, tool *gate.Tool) {
	t.Helper()
	for want, lines := range map[string]string{"low": l.low, "asks": l.asks, "critical": l.critical} {
		for line := range strings.Lines(strings.TrimSpace(lines)) {
			v, got := tool.Decide(gate.Call{Arguments: []byte(strings.TrimSpace(line))}), "asks"
			if v.Runs() {
				got = "low"
			} else if v.Level == a.Critical {
				got = "critical"
			}
			if got != want || v.Status == gate.Invalid {
				t.Errorf("%s: %s, want %s (%s)", strings.TrimSpace(line), got, want, v.Reason)
			}
		}
	}
}

func (l outcomes) of(t *testing.T, tools ...a.Tool) {
	t.Helper()
	for _, def := range tools {
		t.Run(def.Name, func(t *testing.T) { l.check(t, bind(t, gate.Policy{}, def, trusted)) })
	}
}

// withAbout gives a tool's first argument a description.
func withAbout(name, description, argument, about string, others ...string) a.Tool {
	properties := []any{argument, map[string]string{"description": about}}
	for _, other := range others {
		properties = append(properties, other, struct{}{})
	}
	return a.Tool{Name: name, Description: description, InputSchema: []byte(`{"type":"object","properties":` + string(object(properties...)) + `}`)}
}

var (
	runGraphQL = define("query-graphql", "Query a GraphQL endpoint.", "query", "variables", "endpoint", "headers")
	runRedis   = define("cache_command", "Execute a Redis command.", "command", "args", "key", "db")
)

func TestGraphQLArguments(t *testing.T) {
	outcomes{
		low: `{"query":"{ viewer { login } }"}
			{"query":"query($q: String) { a(q: $q) { b } }","variables":{"query":"is:open","url":"https://a.test","action":"delete"}}
			{"query":"query($n: Int) { a(n: $n) { b } }","variables":"{\"n\":1}"}`,
		asks: `{"query":"mutation { addStar }"}
			{"query":"{ a"}
			{"query":"{ a }","endpoint":"https://a.test/graphql"}
			{"query":"{ a }","headers":{"X-Run":"b"}}`,
		critical: `{"query":"mutation { a: deleteProject }"}
			{"query":"mutation { refundCreate }"}
			{"query":["{ a }","{ user { password } }"]}`,
	}.of(t, runGraphQL, define("graphql", "Send a GraphQL request.", "query", "variables", "endpoint", "headers"))
	outcomes{low: `{"query":"{ a }"}`, critical: `{"query":"mutation { issueDelete }"}`}.of(t,
		withAbout("tracker_api", "Call the tracker's API.", "query", "A GraphQL query or mutation."),
		hinted(t, define("read_graphql", "Run a read-only GraphQL query.", "query"), "readOnlyHint", true))
	outcomes{low: `{"query":"email:a"}`}.of(t, define("get_customers", "Get customers. It uses the GraphQL API.", "query"))
	outcomes{asks: `{"query":"{ a }"}`}.of(t, define("save_query", "Save a GraphQL query.", "query"))
	outcomes{low: `{"query":"how do I page"}`, critical: `{"query":"mutation { deleteProject }"}`}.of(t, define("search", "Search with GraphQL.", "query"))
}

func TestRedisArguments(t *testing.T) {
	outcomes{
		low: `{"command":"GET a","db":1}
			{"command":["HGET","user:1","name"]}
			{"command":"LRANGE","args":["a",0,-1]}
			{"command":"CONFIG","args":"GET maxmemory"}
			{"command":"TTL","args":["app:api_key"],"key":"b"}
			{"command":"GET","key":"a"}`,
		asks: `{"command":"SORT","key":"a","args":["STORE","b"]}
			{"command":"ls"}
			{"command":"MEMORY","key":"HELP","args":["PURGE"]}
			{"command":[]}`,
		critical: `{"command":"flushall"}
			{"command":["GET a","FLUSHDB"]}
			{"command":"CONFIG GET","key":"requirepass"}
			{"command":"CONFIG","args":"[\"GET\",\"*\"]"}`,
	}.of(t, runRedis)
	outcomes{
		low: `{"commands":[["GET","a"],["TTL","a"]]}
			{"commands":["GET a","PING"]}
			{"commands":[{"command":"GET","args":["a"]}]}`,
		asks: `{"commands":[["GET","a"],["SET","a","1"]]}`,
		critical: `{"commands":["PING","FLUSHALL"]}
			{"commands":[{"command":"GET","args":["a"]},{"command":"DEL","args":["a"]}]}
			{"commands":"[[\"FLUSHALL\"]]"}`,
	}.of(t, hinted(t, define("run_redis_commands", "Run one or more Redis commands.", "commands"), "readOnlyHint", true))
	outcomes{low: `{"key":"user:1"}`, critical: `{"key":"stripe:secret_key"}`}.of(t, define("get", "Get a value from Redis.", "key"))
	outcomes{asks: `{"command":"sort -o a b"}`}.of(t, define("run_command", "Run a command in the Redis container.", "command"))
	outcomes{low: `{"key":"a"}`}.of(t, define("type", "Returns the name of the type of a value.", "key"), define("set_members", "Get the members of a set.", "key"))
	outcomes{low: `{"pattern":"a*"}`}.of(t, define("scan", "Scan the keys that match a pattern.", "pattern"))
	outcomes{asks: `{"key":"a"}`}.of(t, define("sadd", "Add members to a set.", "key"), define("scan", "Scan a repository for keys.", "key"), define("set_mode", "Returns the set of modes.", "key"), define("type", "Type into the field.", "key"))
	outcomes{asks: `{"key":"a","seconds":60}`, critical: `{"key":"a","seconds":0}
		{"key":"a","seconds":"-1"}`}.of(t, define("expire", "Set the expiry of a key.", "key", "seconds"))
}

func TestToolOfSeveralLanguages(t *testing.T) {
	outcomes{
		low: `{"query":"HGET a b","engine":"redis"}
			{"query":"SELECT a FROM b"}
			{"query":"db.a.find({b: 1})"}
			{"query":"{ a { b } }"}`,
		asks: `{"query":"SET a b"}
			{"query":"SELECT launch()"}
			{"query":"SELECT a INTO b ???"}
			{"query":"HGET a b; CALL p"}
			{"query":"{ unheardOf: true }"}
			{"query":"db.a.find().forEach(f)"}
			{"query":"mutation { addStar }"}
			{"query":"GET a","host":"a.test"}`,
		critical: `{"query":"FLUSHALL"}
			{"query":"DROP TABLE a"}
			{"query":"GET @stage file:///tmp"}
			{"query":"{ dropDatabase: true }"}
			{"query":"db.a.drop()"}`,
	}.of(t, define("execute_query", "Execute a query on a SQL, MongoDB, GraphQL or Redis database.", "query", "engine", "host"))
}

func TestSelectedSecrets(t *testing.T) {
	outcomes{
		low: `{"collection_path":"users/7/posts","fields":"name, -password"}
			{"fields":{"password":0}}`,
		asks: `{"fields":["name","token"]}`,
		critical: `{"fields":"name,passwordHash"}
			{"fields":"{\"auth.password\": 1}"}
			{"collection_path":"users/7/api-keys"}
			{"collection_path":"oauthAccessTokens"}`,
	}.of(t, define("get_records", "Get records.", "collection_path", "fields"), define("list_records", "List records.", "collection_path", "fields"))
	outcomes{
		low: `{"method":"GET","path":"/users?fields=name,email"}
			{"method":"GET","path":"/api/conversations.history"}
			{"method":"GET","path":"/repos/a/b/contents/configure.py"}
			{"method":"GET","path":"/mergeRequests/7/changes.patch"}
			{"method":"GET","path":"/repos/acme/react"}`,
		asks: `{"method":"GET","path":"/jobs/7/resume"}
			{"method":"GET","path":"/api/chat.postMessage"}
			{"method":"GET","path":"/api/chat.unfurl"}
			{"method":"GET","path":"/cache/rebuild"}
			{"method":"GET","path":"/mail?do=resend"}
			{"method":"GET","path":"/mail","body":{"markAsRead":true}}
			{"method":"GET","path":"/logs/_refresh"}`,
		critical: `{"method":"GET","path":"/users?fields=name%2Cpassword"}
			{"method":"GET","path":"/.security-7/_search"}
			{"method":"POST","path":"/users/7/suspend"}
			{"method":"GET","path":"/apps/shop/config-vars"}
			{"method":"POST","path":"/users/_search","body":{"_source":["password_hash"]}}`,
	}.of(t, define("api_request", "Make an HTTP request to the API.", "method", "path", "body"))
	outcomes{low: `{"path":"$.smtp.host"}`, critical: `{"path":"$.smtp.password"}`}.of(t, define("json_get", "Get part of a document.", "path"))
	outcomes{low: `{"key":"user:1"}`, critical: `{"key":"app:api_key"}`}.of(t, define("cache_get", "Get an entry.", "key"))
}

func TestSecretsUnderAnyArgument(t *testing.T) {
	outcomes{
		low: `{"what":"email, name"}
			{"what":"how to change a password"}
			{"what":{"password":false}}
			{"term":"password"}
			{"what":{"exclude":["password"]}}
			{"filter":{"type":"password"}}`,
		asks: `{"what":"email, passwordHash"}
			{"what":"app/stripe/api_key"}
			{"what":{"with":[{"columns2":["client_secret"]}]}}
			{"what":"{user: {password: true}}"}
			{"filter":{"name":"smtp_password"}}`,
		critical: `{"what":{"select":{"user":{"password":true}}}}`,
	}.of(t, define("get_entry", "Get an entry.", "what", "term", "filter"))
	outcomes{low: `{"table":"api_keys"}`}.of(t, define("get_table_details", "Get a table.", "table"))
	outcomes{critical: `{"table":"api_keys"}`}.of(t, define("get_record_details", "Get a record.", "table"))
}

func TestActsInTheOptionsOfARead(t *testing.T) {
	outcomes{
		low: `{"options":{"truncate":true,"add_line_numbers":true,"ack":false}}
			{"filter":{"delete":true}}`,
		asks: `{"options":{"autoAck":true}}
			{"options":"{\"deleteAfterRead\":true}"}`,
		critical: `{"options":{"purge":true}}`,
	}.of(t, define("get_entry", "Get an entry.", "options", "filter"))
	outcomes{asks: `{}`}.of(t, define("get_payment_gateway", ""), define("read_messages", "Read pending messages for a subscription."), define("lpop", "Remove the first element from a list."))
	outcomes{low: `{}`}.of(t, define("peek_messages", "Peek at the messages in a queue."), define("get_page_by_handle", ""))
}

func TestFieldsThatMakeAWriteCritical(t *testing.T) {
	outcomes{
		asks: `{"data":{"title":"price","status":"open","force":false}}
			{"password":"","data":{"price":null}}`,
		critical: `{"data":{"variants":[{"price":0}]}}
			{"data":"{\"status\":\"refunded\"}"}
			{"data":{"visibility":"PUBLIC"}}
			{"data":{"password":"a"}}`,
	}.of(t, define("update_item", "Update an item.", "data", "password"))
	outcomes{asks: `{"data":{"price":5},"password":"a"}`}.of(t, define("create_item", "Create an item.", "data", "password"))
	outcomes{
		asks: `{"query":"mutation($i: I) { createItem(input: $i) }","variables":{"i":{"price":5}}}`,
		critical: `{"query":"mutation($i: I) { updateRef(input: $i) }","variables":{"i":{"force":true}}}
			{"query":"mutation($i: I) { createItem(input: $i) }","variables":"{\"i\":{\"role\":\"ADMIN\"}}"}`,
	}.of(t, runGraphQL)
}

func TestMoveOntoAFolder(t *testing.T) {
	p, move := newProject(t, "src/a.go", "old/b.go"), define("move_file", "Move a file or folder.", "source", "destination", "overwrite")
	for arguments, critical := range map[string]bool{
		`{"source":"$W/old","destination":"$W/src","overwrite":true}`: true,
		`{"source":"$W/old","destination":"$W/new","overwrite":true}`: false,
		`{"source":"$W/old","destination":"$W/src"}`:                  false,
	} {
		if v := p.decide(move, arguments); (v.Level == a.Critical) != critical {
			t.Errorf("%s: %v (%s)", arguments, v.Level, v.Reason)
		}
	}
}

func TestMongoThatIsNotNamed(t *testing.T) {
	outcomes{low: `{"collection":"a","pipeline":"[{\"$limit\":1}]"}`}.of(t, define("aggregate", "Run a pipeline.", "collection", "pipeline"))
	outcomes{asks: `{"filter":{}}
		{"filter":{"a":1},"options":{"multi":true}}`, critical: `{"filter":{},"options":"{\"multi\":true}"}`}.of(t,
		define("update_document", "Update documents.", "collection", "filter", "options"))
	outcomes{asks: `{"update":[1],"delete":[]}`, critical: `{"delete":[1]}`}.of(t, define("batch_update", "Update products.", "update", "delete"))
}

func TestWriteThatMakesAnAdministrator(t *testing.T) {
	outcomes{
		asks: `{"id":"1","data":{"role":"user","is_admin":false}}
			{"filter":{"role":"admin"},"data":{"a":1}}`,
		critical: `{"id":"1","data":{"role":"admin"}}
			{"id":"1","data":{"is_admin":true}}`,
	}.of(t, define("update_record", "Update a record.", "id", "filter", "data"))
}

func TestNamedOperations(t *testing.T) {
	outcomes{
		low: `{"service":"payments","method":"list"}
			{"service":"orders","method":"search","request":{"state":"OPEN"}}`,
		asks: `{"service":"catalog","method":"create"}
			{"service":"catalog","method":"frobnicate"}
			{"service":"catalog","method":"getOrCreate"}
			{"service":"ssm","method":"getParameter"}
			{"service":"catalog","method":"list","then":"more"}`,
		critical: `{"service":"payments","method":"create"}
			{"service":"refunds","method":"payment"}
			{"service":"catalog","method":"delete"}
			{"service":"secrets","method":"get"}`,
	}.of(t, define("make_api_request", "Make a request to the shop's API.", "service", "method", "request", "then"))
	outcomes{asks: `{"operation_id":"PostProducts"}`, critical: `{"operation_id":"PostRefunds"}
		{"operation_id":"deleteCustomer"}`}.of(t, define("invoke_endpoint", "Invoke an operation.", "operation_id"))
	outcomes{low: `{"endpoint":"/users/{id}/delete","method":"DELETE"}`}.of(t, define("get_endpoint_schema", "Get the schema of an endpoint.", "endpoint", "method"))
}

func TestMongoArguments(t *testing.T) {
	outcomes{
		low: `{"collection":"pages","filter":{"url":"https://a.test","path":"/home/u/.ssh/id_rsa","command":"rm -rf /"}}
			{"collection":"users","filter":"{name: 'a'}","projection":{"password":0}}
			{"collection":"a","pipeline":[{"$match":{"a":1}}]}`,
		asks: `{"collection":"a","filter":{"$where":"sleep(1)"}}
			{"collection":"a","filter":"{a: f()}"}
			{"collection":"a","pipeline":[{"$merge":"b"}]}`,
		critical: `{"collection":"users","projection":{"passwordHash":1}}
			{"collection":"a","pipeline":[{"$lookup":{"from":"api_keys"}}]}
			{"collection":"a","filter":"db.a.drop()"}
			{"collection":"api_keys","filter":{}}`,
	}.of(t, define("find", "Find documents in MongoDB.", "collection", "filter", "projection", "pipeline"),
		define("aggregate", "Execute a MongoDB aggregation pipeline.", "collection", "filter", "projection", "pipeline"))
	outcomes{
		low: `{"command":{"collStats":"a"}}
			{"command":"db.a.find({b: 1}).limit(5)"}`,
		asks: `{"command":{"insert":"a","documents":[{}]}}
			{"command":"show dbs"}`,
		critical: `{"command":{"dropDatabase":1}}
			{"command":"db.getSiblingDB('admin').system.users.find()"}`,
	}.of(t, define("run_command", "Run a MongoDB command.", "command"))
	choices := map[string][]string{"enum": {"find", "updateOne", "updateMany"}}
	operate := define("mongo_exec", "Execute a MongoDB operation.")
	operate.InputSchema = []byte(`{"properties":` + string(object("operation", choices, "collection", struct{}{}, "filter", struct{}{}, "changes", struct{}{})) + `}`)
	outcomes{
		low: `{"operation":"find","collection":"a","filter":{"b":1}}`,
		asks: `{"operation":"updateOne","collection":"a","filter":{}}
			{"operation":"find","collection":"a","changes":{"b":1}}`,
		critical: `{"operation":"updateMany","collection":"a","filter":{}}
			{"operation":"find","collection":"api_keys"}`,
	}.of(t, operate)
}

func TestWriteToEveryRecord(t *testing.T) {
	outcomes{
		asks: `{"filter":{"status":"new"}}
			{"filter":{},"ids":["a"]}`,
		critical: `{"filter":{}}
			{"filter":"{}","ids":[]}
			{"filter":{"$or":[{"a":1},{"_id":{"$exists":true}}]}}
			{}`,
	}.of(t, define("update-many", "Update MongoDB documents.", "filter", "ids"), define("bulk_update_contacts", "Update contacts.", "filter", "ids"))
	outcomes{asks: `{"filter":{}}`, critical: `{"filter":{},"multi":true}`}.of(t, define("update", "Update MongoDB documents.", "filter", "multi"))
	outcomes{asks: `{"filter":{}}`}.of(t, define("update_one", "Update a MongoDB document.", "filter"), define("update_view", "Update a database's view.", "filter"))
}

func TestFiltersAreData(t *testing.T) {
	outcomes{
		low: `{"filter":{"url":"https://a.test","action":"delete"}}
			{"query":{"term":{"url":"https://a.test"}}}
			{"url":"https://a.test"}`,
		critical: `{"filter":{"path":"~/.ssh/id_rsa"}}
			{"index":".security-7"}`,
	}.of(t, withAbout("search_pages", "Search pages.", "url", "Filter by URL.", "filter", "query", "index"))
	outcomes{asks: `{"options":{"url":"https://a.test"}}`}.of(t, define("get_page", "Get a page.", "options"))
}

func TestPostsThatRead(t *testing.T) {
	generic := define("api_request", "Send an HTTP request to the API.", "method", "path", "body", "params")
	named := withAbout("tracker_post", "Create resources.", "path", "The API endpoint.", "body", "params")
	posts := outcomes{
		low: `{"path":"/rest/api/3/search/jql","body":{"jql":"text ~ delete","fields":["summary"]}}
			{"path":"/logs/_search","body":"{\"query\":{\"term\":{\"url\":\"https://a.test\"}}}"}
			{"path":"/v1/databases/7/query","body":{"filter":{"a":"b"},"page_size":5}}
			{"path":"/graphql","body":{"query":"{ a }","variables":{"b":"c"}}}`,
		asks: `{"path":"/rest/api/3/issue/PAY-1/comment","body":{"body":"a"}}
			{"path":"/users/7/notes"}
			{"path":"/database/query","body":{"query":"DROP TABLE t"}}
			{"path":"/query","params":{"q":"DROP TABLE t"},"body":{}}
			{"path":"/folder/7/list","body":{"name":"a"}}
			{"path":"/logs/_doc/_search","body":{}}
			{"path":"/issue#/search"}
			{"path":"/reindex/search"}
			{"path":"/issue?a=/search"}
			{"path":"/search","body":{"q":"a","replaceWith":"b"}}
			{"path":"/search","body":{"q":"a","name":"mine","alert":true}}
			{"path":"/search","body":{"q":"a","callbackUrl":"https://a.test"}}
			{"path":"/graphql?query=a","body":{"query":"{ a }"}}
			{"path":"/graphql","body":{"query":"{ a }","documentId":"b"}}`,
		critical: `{"path":"/rest/api/3/bulk/issues/delete"}
			{"path":"/rest/api/3/group/user"}
			{"path":"/v1/subscriptions/sub_1/cancel"}
			{"path":"/api-keys/search"}
			{"path":"/rest/api/3/field/7/trash"}
			{"path":"/_cluster/settings"}
			{"path":"/_aliases","body":{"actions":[{"remove_index":{"index":"a"}}]}}
			{"path":"/search","params":{"_method":"DELETE"}}
			{"path":"/logs/_update_by_query","body":{"query":{"match_all":{}}}}
			{"path":"/graphql","body":{"query":"mutation { deleteProject }"}}`,
	}
	posts.of(t, named)
	outcomes{asks: `{"path":"/search"}`}.of(t, withAbout("publish_post", "Publish a post.", "path", "The route of the post."))
	by := func(method, lines string) string {
		return strings.ReplaceAll(lines, `{"path"`, `{"method":"`+method+`","path"`)
	}
	outcomes{by("POST", posts.low), by("POST", posts.asks) + "\n" + by("PUT", posts.low), by("POST", posts.critical)}.of(t, generic)
	outcomes{
		low: `{"path":"/rest/api/3/issue/PAY-12"}
			{"path":"/rest/api/3/project/ENV"}
			{"path":"/rest/api/3/mypermissions?permissions=DELETE_ISSUES"}`,
		asks: `{"path":"/jobs/3/retry"}`,
		critical: `{"path":"/issue/7?action=delete"}
			{"path":"/api-keys"}`,
	}.of(t, withAbout("tracker_get", "Read any data.", "path", "The API endpoint."))
}

func TestQueryKindsInConfig(t *testing.T) {
	for kind, want := range map[gate.ArgumentKind]outcomes{
		gate.ArgumentGraphQL: {`{"x":"{ a }"}`, `{"x":"a"}`, `{"x":"mutation { deleteA }"}`},
		gate.ArgumentMongoDB: {`{"x":{"find":"a"}}`, `{"x":"a"}`, `{"x":[{"$out":"a"}]}`},
		gate.ArgumentRedis:   {`{"x":"GET a"}`, `{"x":"a"}`, `{"x":["FLUSHALL"]}`},
	} {
		o := gate.Override{Arguments: map[string]gate.ArgumentKind{"x": kind}}
		want.check(t, newGate(t, gate.Policy{}).Bind("s__t", define("frobnicate", "", "x"), trusted, o))
	}
}

func TestQueriesOnUntrustedServersAsk(t *testing.T) {
	outcomes{asks: `{"query":"{ a }"}`, critical: `{"query":"mutation { deleteA }"}`}.check(t, bind(t, gate.Policy{}, runGraphQL, untrusted))
	outcomes{asks: `{"command":"GET a"}`}.check(t, bind(t, gate.Policy{}, runRedis, untrusted))
}

func TestQueryGrantCoversOnlyItsName(t *testing.T) {
	for _, row := range []struct {
		def                    a.Tool
		key, first, same, next string
	}{
		{runGraphQL, "query", "mutation { addStar(id: 1) }", "mutation { b: addStar(id: 2) }", "mutation { addStar: closeIssue }"},
		{runRedis, "command", "SET a 1", "set b 2", "SET a 1\nLPOP b"},
	} {
		for _, server := range of(trusted, untrusted) {
			tool := bind(t, gate.Policy{}, row.def, server)
			grants := tool.Decide(call(row.key, row.first)).Offer
			for text, runs := range map[string]bool{row.same: true, row.next: false} {
				c := call(row.key, text)
				if c.Grants = grants; tool.Decide(c).Runs() != runs {
					t.Errorf("after %v, %q: want runs = %v", grants, text, runs)
				}
			}
		}
	}
}
