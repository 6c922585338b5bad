package redis

import (
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// row holds commands that do the same kind of thing. A subcommand follows a bar, as in the reply to COMMAND.
type row struct {
	class annotations.Class
	does  string
	// showsValues means that the reply has what is stored under the keys and fields that are named.
	showsValues bool
	// bare means that it takes no argument. With one, it would be a shell's command of that name.
	bare bool
	// storesWith holds the options that make a read write.
	storesWith string
	commands   string
}

const reads, writes = "only reads", "changes data"

var table = [...]row{
	{class: annotations.ReadOnly, does: reads, showsValues: true, commands: `get mget getrange substr lcs dump getbit bitfield_ro
		hget hmget hgetall hvals hscan hrandfield lindex lrange smembers srandmember sscan sdiff sinter sunion
		zrange zrangebylex zrangebyscore zrevrange zrevrangebylex zrevrangebyscore zrandmember zscan zdiff zinter zunion
		xrange xrevrange xread xinfo|stream sort_ro arget armget argetrange argrep arlastitems arscan vgetattr
		json.get json.mget json.resp ft.search ft.aggregate`},
	{class: annotations.ReadOnly, does: reads, showsValues: true, storesWith: "store", commands: `sort`},
	{class: annotations.ReadOnly, does: reads, storesWith: "store storedist", commands: `georadius georadiusbymember`},
	{class: annotations.ReadOnly, does: reads, storesWith: "set incrby", commands: `bitfield`},
	{class: annotations.ReadOnly, does: reads, commands: `exists type ttl pttl expiretime pexpiretime keys scan randomkey dbsize strlen digest
		bitcount bitpos hexists hkeys hlen hstrlen httl hpttl hexpiretime hpexpiretime llen lpos scard sismember smismember sintercard
		zcard zcount zlexcount zscore zmscore zrank zrevrank zintercard pfcount geodist geohash geopos geosearch georadius_ro
		georadiusbymember_ro xlen xpending xinfo|groups xinfo|consumers arcount arinfo arlen arnext arop
		vcard vdim vemb vinfo vismember vlinks vrandmember vrange vsim
		object|encoding object|freq object|idletime object|refcount memory|usage memory|stats memory|doctor memory|malloc-stats
		ping echo info role lastsave lolwut config|get slowlog|get slowlog|len module|list
		command|count command|docs command|getkeys command|getkeysandflags command|help command|info command|list
		latency|doctor latency|graph latency|histogram latency|history latency|latest hotkeys|get
		client|list client|info client|id client|getname client|getredir client|trackinginfo acl|whoami acl|cat acl|users acl|dryrun
		cluster|info cluster|nodes cluster|slots cluster|shards cluster|links cluster|myid cluster|myshardid cluster|replicas cluster|slaves
		cluster|keyslot cluster|countkeysinslot cluster|getkeysinslot cluster|slot-stats cluster|count-failure-reports
		pubsub|channels pubsub|numpat pubsub|numsub pubsub|shardchannels pubsub|shardnumsub script|exists function|list function|stats
		acl|help client|help cluster|help config|help function|help hotkeys|help latency|help memory|help module|help object|help
		pubsub|help script|help slowlog|help xgroup|help xinfo|help
		json.type json.strlen json.arrlen json.arrindex json.objkeys json.objlen json.debug|memory
		ft.hybrid ft.info ft._list ft.explain ft.explaincli ft.profile ft.tagvals ft.spellcheck ft.sugget ft.suglen
		ft.syndump ft.dictdump ft.cursor|read ts.get ts.mget ts.range ts.revrange ts.mrange ts.mrevrange ts.info ts.queryindex
		bf.exists bf.mexists bf.info bf.card cf.exists cf.mexists cf.count cf.info cms.query cms.info topk.query topk.count topk.list topk.info
		tdigest.info tdigest.min tdigest.max tdigest.quantile tdigest.cdf tdigest.rank tdigest.revrank tdigest.byrank tdigest.byrevrank
		tdigest.trimmed_mean graph.list`},
	// Each command of a transaction is judged as it is queued.
	{class: annotations.ReadOnly, does: "changes no data", commands: `select multi discard unwatch`},
	{class: annotations.ReadOnly, does: "changes no data", bare: true, commands: `exec time command`},

	{class: annotations.WriteInternal, does: writes, showsValues: true, commands: `getset getex getdel hgetex hgetdel`},
	{class: annotations.WriteInternal, does: writes, commands: `set setex psetex setnx mset msetnx msetex setrange append incr incrby incrbyfloat
		increx decr decrby setbit bitop copy move rename renamenx restore touch persist expire pexpire expireat pexpireat
		hset hsetnx hsetex hmset hincrby hincrbyfloat hdel hexpire hpexpire hexpireat hpexpireat hpersist
		lpush lpushx rpush rpushx linsert lset lrem lpop rpop lmpop lmove rpoplpush blpop brpop blmpop blmove brpoplpush
		sadd srem spop smove sdiffstore sinterstore sunionstore
		zadd zincrby zrem zpopmin zpopmax zmpop bzpopmin bzpopmax bzmpop zrangestore zdiffstore zinterstore zunionstore
		pfadd pfmerge geoadd geosearchstore xadd xdel xdelex xack xackdel xnack xclaim xautoclaim xreadgroup xsetid xcfgset xidmprecord
		xgroup|create xgroup|createconsumer xgroup|delconsumer xgroup|setid arset armset arinsert arring arseek ardel vadd vrem vsetattr
		json.set json.mset json.merge json.toggle json.numincrby json.nummultby json.strappend json.arrappend json.arrinsert json.arrpop
		ft.create ft.alter ft.aliasadd ft.aliasupdate ft.aliasdel ft.sugadd ft.sugdel ft.synupdate ft.dictadd ft.dictdel ft.cursor|del
		ts.create ts.alter ts.add ts.madd ts.incrby ts.decrby ts.createrule ts.deleterule
		bf.reserve bf.add bf.madd bf.insert cf.reserve cf.add cf.addnx cf.insert cf.insertnx cf.del cms.initbydim cms.initbyprob cms.incrby
		cms.merge topk.reserve topk.add topk.incrby tdigest.create tdigest.add tdigest.merge`},
	{class: annotations.WriteInternal, does: "changes the connection or the server's own records", commands: `subscribe psubscribe ssubscribe
		unsubscribe punsubscribe sunsubscribe watch wait waitaof quit reset readonly readwrite asking client|setname client|setinfo client|reply
		client|tracking client|caching client|no-touch memory|purge bgsave slowlog|reset latency|reset config|resetstat
		hotkeys|start hotkeys|stop hotkeys|reset acl|log acl|genpass`},
	{class: annotations.Communication, does: "sends a message to subscribers", commands: `publish spublish`},
	{class: annotations.ProcessExecution, does: "runs or loads a script", commands: `eval evalsha eval_ro evalsha_ro fcall fcall_ro script|load
		function|load function|dump graph.query graph.ro_query`},

	{class: annotations.Destructive, does: "deletes every key", commands: `flushall flushdb`},
	{class: annotations.Destructive, does: "deletes data", commands: `del delex delifeq unlink ltrim xtrim zremrangebylex zremrangebyrank
		zremrangebyscore ardelrange xgroup|destroy function|delete function|flush function|restore script|flush trimslots
		json.del json.forget json.clear json.arrtrim ft.dropindex ft.drop ts.del tdigest.reset graph.delete`},
	{class: annotations.Destructive, does: "moves or replaces a database's keys", commands: `swapdb migrate restore-asking`},
	{class: annotations.IdentityAccess, does: "changes who has access", commands: `auth hello acl`},
	{class: annotations.SecuritySensitive, does: "shows the hashes of passwords", commands: `acl|list acl|getuser`},
	// A subcommand that no other row has is taken for one of these.
	{class: annotations.PrivilegedAdmin, does: "administers the server", commands: `config client cluster module script function sentinel debug
		shutdown save bgrewriteaof replicaof slaveof failover monitor sync psync replconf pfdebug pfselftest ft.config`},
}

// What some commands do with certain arguments.
var (
	stores         = row{class: annotations.WriteInternal, does: "is told to write"}
	expiresNow     = row{class: annotations.Destructive, does: "deletes at once, as its time has passed"}
	showsPasswords = row{class: annotations.SecuritySensitive, does: "would show a password"}

	expiring       = lexicon.NewSet(`expire pexpire expireat pexpireat`)
	secretSettings = lexicon.NewSet(`requirepass masterauth primaryauth tls-key-file-pass tls-client-key-file-pass`)
	// wrappers may come before a command that was written for a shell.
	wrappers = lexicon.NewSet(`xargs redis-cli valkey-cli`)
)

var rowsByName = sync.OnceValue(func() map[string]*row {
	index := make(map[string]*row, 512)
	for i := range table {
		for name := range strings.FieldsSeq(table[i].commands) {
			index[name] = &table[i]
		}
	}
	return index
})
