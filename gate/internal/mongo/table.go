package mongo

import (
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// row holds the commands, and the methods of the shell, that do the same kind of thing.
type row struct {
	class annotations.Class
	does  string
	// showsDocuments means that the reply has the collection's documents, and many that all that match a filter are changed.
	showsDocuments, many bool
	// grantable means that the name and the collection say all that it changes.
	grantable bool
	names     string
}

const reads, writes = "only reads", "changes documents"

var table = [...]row{
	{class: annotations.ReadOnly, does: reads, showsDocuments: true, names: `find findOne aggregate distinct`},
	{class: annotations.ReadOnly, does: reads, names: `count countDocuments estimatedDocumentCount explain listCollections listDatabases listIndexes
		listSearchIndexes listCommands listShards getIndexes getSearchIndexes getCollectionNames getCollectionInfos getName stats dbStats collStats
		dataSize storageSize totalSize totalIndexSize isCapped dbHash ping hello isMaster buildInfo version hostInfo serverStatus serverBuildInfo
		connectionStatus connPoolStats currentOp top lockInfo replSetGetStatus replSetGetConfig balancerStatus getProfilingStatus
		getDefaultRWConcern usersInfo rolesInfo getUser getUsers getRole getRoles`},
	{class: annotations.WriteInternal, does: writes, grantable: true, names: `insert insertOne insertMany updateOne replaceOne deleteOne`},
	{class: annotations.WriteInternal, does: writes, grantable: true, showsDocuments: true, names: `findOneAndUpdate findOneAndReplace findOneAndDelete`},
	{class: annotations.WriteInternal, does: writes, grantable: true, many: true, names: `updateMany deleteMany remove`},
	{class: annotations.WriteInternal, does: writes, showsDocuments: true, names: `findAndModify`},
	{class: annotations.WriteInternal, does: writes, names: `update delete bulkWrite`},
	{class: annotations.WriteInternal, does: "changes a collection", names: `create createCollection createView createIndex createIndexes
		createSearchIndex createSearchIndexes updateSearchIndex hideIndex unhideIndex collMod renameCollection validate`},
	{class: annotations.ProcessExecution, does: "runs JavaScript on the server", names: `eval $eval mapReduce`},
	{class: annotations.Destructive, does: "drops data", names: `drop dropDatabase dropIndex dropIndexes dropSearchIndex convertToCapped emptycapped applyOps`},
	{class: annotations.IdentityAccess, does: "changes who has access", names: `createUser updateUser dropUser dropAllUsers dropAllUsersFromDatabase
		changeUserPassword grantRolesToUser revokeRolesFromUser createRole updateRole dropRole dropAllRoles dropAllRolesFromDatabase
		grantRolesToRole revokeRolesFromRole grantPrivilegesToRole revokePrivilegesFromRole auth authenticate`},
	{class: annotations.PrivilegedAdmin, does: "administers the server", names: `shutdown shutdownServer fsync fsyncLock fsyncUnlock killOp
		killSessions killAllSessions killAllSessionsByPattern dropConnections setParameter setClusterParameter setFeatureCompatibilityVersion
		setDefaultRWConcern setUserWriteBlockMode setProfilingLevel profile compact reIndex logRotate rotateCertificates replSetInitiate
		replSetReconfig replSetStepDown replSetFreeze replSetMaintenance replSetSyncFrom replSetResizeOplog addShard removeShard enableSharding
		shardCollection reshardCollection movePrimary moveChunk moveRange balancerStart balancerStop
		initiate reconfig stepDown freeze startBalancer stopBalancer`},
}

var rowsByName = sync.OnceValue(func() map[string]*row {
	index := make(map[string]*row, 256)
	for i := range table {
		for name := range strings.FieldsSeq(strings.ToLower(table[i].names)) {
			index[name] = &table[i]
		}
	}
	return index
})

// Keys, and the names of arguments.
var (
	pipelineNames   = lexicon.NewSet(`pipeline stages aggregation`)
	projectionNames = lexicon.NewSet(`projection project fields $project`)
	joiningStages   = lexicon.NewSet(`$lookup $graphLookup $unionWith`)
	bulkNames       = lexicon.NewSet(`updateMany deleteMany`)
	storingKeys     = lexicon.NewSet(`$set $setOnInsert $push $addToSet`)
	deletingMethods = lexicon.NewSet(`deleteOne deleteMany remove findOneAndDelete`)
	// modifyOptions are keys of findAndModify that are also the names of commands.
	modifyOptions = lexicon.NewSet(`update remove`)
	// In a filter, inertKeys test nothing, and groupingKeys hold tests that must all pass.
	inertKeys    = lexicon.NewSet(`$comment $alwaysTrue match_all`)
	groupingKeys = lexicon.NewSet(`$and $jsonSchema query bool must filter`)

	knownStages = lexicon.NewSet(`$addFields $bucket $bucketAuto $changeStream $collStats $count $currentOp $densify $documents $facet $fill
		$geoNear $graphLookup $group $indexStats $limit $listCatalog $listClusterCatalog $listLocalSessions $listSampledQueries $listSearchIndexes
		$listSessions $lookup $match $merge $out $planCacheStats $project $querySettings $queryStats $rankFusion $redact $replaceRoot $replaceWith
		$rerank $sample $score $scoreFusion $search $searchMeta $set $setWindowFields $shardedDataDistribution $skip $sort $sortByCount $unionWith
		$unset $unwind $vectorSearch`)
)

// The shell's own names.
var (
	cursorMethods = lexicon.NewSet(`sort limit skip count size itcount toArray pretty hint collation maxTimeMS batchSize allowDiskUse explain
		projection project comment readPref readConcern next hasNext`)
	printers       = lexicon.NewSet(`print( printjson( JSON.stringify( EJSON.stringify(`)
	clusterReports = lexicon.NewSet(`rs.status() rs.conf() sh.status()`)
	constructors   = lexicon.NewSet(`ObjectId ISODate Date UUID NumberInt NumberLong NumberDecimal Int32 Long Double Decimal128 Timestamp BinData RegExp`)
)
