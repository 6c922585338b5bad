package lexicon

import (
	"strings"
	"sync"
)

// Action is what a word does when it is used as a verb.
type Action uint8

// The actions. Those from Visit on have effects.
const (
	None Action = iota
	Compute
	Read
	Search
	Produce // makes something, which may or may not be kept
	Visit   // goes to an address
	Run     // sets something going; the object says what
	Draft
	Create
	Change
	Manage // stands for several actions
	Undo   // takes something back, often not for good
	Switch // turns something on or off
	Operate
	Publish
	Send
	Execute
	Remove // deletes, or only detaches
	Destroy
	Pay
	Grant
	Administer
	Reveal
)

// OnlyReads reports whether the action only reads or computes.
func (a Action) OnlyReads() bool { return a == Compute || a == Read || a == Search }

// HasEffects reports whether the action has effects.
func (a Action) HasEffects() bool { return a >= Visit }

// Place is where a verb stands among the subcommands of a command line.
type Place uint8

// The places.
const (
	Operand Place = iota // it is not known as a subcommand
	Last                 // operands follow it
	Leading              // a task or another subcommand follows it
)

// Verb is what a word means where it stands without a sentence around it.
type Verb struct {
	// Selects is what it does as the value of an argument such as "action", or in a route.
	// It is None for most verbs, as there they may as well be names: /repos/facebook/react.
	Selects Action
	Place   Place
}

// VerbOf looks up a word in its plain form.
func VerbOf(word string) Verb { return verbsByWord()[word] }

var verbsByWord = sync.OnceValue(func() map[string]Verb {
	index := make(map[string]Verb, 256)
	for _, row := range verbs {
		if verb := (Verb{row.selects, row.place}); verb != (Verb{}) {
			for word := range strings.FieldsSeq(row.onlyVerbs + " " + row.alsoNouns) {
				index[word] = verb
			}
		}
	}
	return index
})

// verbs lists each verb once, in its plain form; a_b is a phrase. The first column is what it does in a tool's
// name or description. There, one that is also a noun counts as a verb only where its position shows it.
var verbs = [...]struct {
	does, selects        Action
	place                Place
	onlyVerbs, alsoNouns string
}{
	{Compute, None, Last, `convert`, `format`},
	{Compute, None, Operand, `calculate calc encode decode parse translate summarize summarise simulate demonstrate multiply subtract
		divide solve think predict classify tokenize geocode explain suggest recommend decompile disassemble`, `compute echo sum estimate hash
		forecast`},
	{Read, Read, Last, `get describe inspect show`, `list read view`},
	{Read, Read, Operand, `retrieve`, `count`},
	{Read, None, Last, `ls cat analyze validate fetch`, `check diff preview tail watch`},
	{Read, None, Operand, `obtain enumerate examine analyse compare detect identify determine explore whoami return autocomplete provides
		tells gives see wait diagnose introspect whois block_until take_screenshot take_snapshot`, `display peek blame browse extract poll
		screenshot health_check`},
	{Search, Read, Last, `find`, `search`},
	{Search, None, Last, ``, `query`},
	{Search, None, Operand, `locate discover grep look_up look_for scan_key scan_all scan_table`, `lookup filter glob recall`},
	{Produce, None, Last, `generate`, `export load`},
	{Produce, None, Operand, `render synthesize`, ``},
	{Visit, None, Last, ``, `download ping`},
	{Visit, None, Operand, `scrape navigate visit curl wget go_to goto go_back go_forward`, `crawl probe`},
	{Run, Change, Last, ``, `start`},
	{Run, Change, Operand, `rerun`, `trigger retry`},
	{Run, Execute, Leading, `execute`, `run`},
	{Run, None, Last, `invoke`, `build test scan`},
	{Run, None, Leading, ``, `call`},
	{Run, None, Operand, `perform launch initiate`, `dispatch request replay`},
	{Draft, None, Operand, `compose`, `draft`},
	{Create, Change, Last, `create add insert write submit`, ``},
	{Create, Change, Operand, `upsert`, ``},
	{Create, None, Last, `append save put attach register init`, `new upload import copy clone seed log open`},
	{Create, None, Leading, ``, `backup`},
	{Create, None, Operand, `prepend make initialize mkdir remember memorize ingest populate set_up emit rebook`, `duplicate store record schedule
		post comment book reserve rent setup capture place track index`},
	{Change, Change, Last, `update edit rename replace approve rotate`, `set move refresh`},
	{Change, Change, Operand, `assign reopen unsubscribe subscribe reject`, `toggle`},
	{Change, None, Last, `apply mv cp resolve detach connect disconnect rebuild`, `patch tag link sync commit checkout switch rebase pull
		fix lock bump`},
	{Change, None, Operand, `modify overwrite configure reassign unassign reorder rearrange unarchive unpin unstar unmark unlabel untag
		follow unfollow increment decrement incr decr acknowledge accept decline confirm finalize adjust amend annotate associate disassociate
		dissociate join leave mute unmute snooze reschedule synchronize organize optimize refactor compress decompress unzip resize turn
		mutate alter react unstage choose enqueue dequeue consume ack escalate enroll unenroll extend renew regenerate untrash undelete
		unapprove rewrite integrate unblock reindex redact provide give return_to check_in check_out check_off hide unhide customize customise
		revise unfavorite unresolve reprioritize reprocess resync rescan relocate deny ignore unlike unflag unmerge ungroup deduplicate
		unwatch uncheck untrack xreadgroup getex getset getdel`, `change mark label pin star flag stage stash cherry_pick transition complete vote like rate gzip zip play
		pop split claim trim compact block style highlight favorite favourite bookmark crop draw align protect`},
	{Manage, None, Operand, `manage handle administer`, `control`},
	{Undo, Change, Last, `cancel restore`, `close archive`},
	{Undo, None, Last, `revert undo`, `rollback`},
	{Undo, None, Operand, `abort dismiss withhold`, `roll_back void end`},
	{Switch, Change, Last, `enable disable restart`, `stop`},
	{Switch, Change, Operand, `activate deactivate`, ``},
	{Switch, None, Last, `resume`, `pause reload`},
	{Switch, None, Operand, `reactivate unpause`, ``},
	{Operate, None, Operand, `emulate_media emulate_device emulate_viewport emulate_network emulate_cpu`, `click tap type fill press drag
		hover swipe scroll select`},
	{Publish, Change, Last, ``, `merge`},
	{Publish, Publish, Last, `publish`, ``},
	{Publish, None, Last, `promote downgrade`, `push scale install upgrade`},
	{Publish, None, Leading, ``, `release`},
	{Publish, None, Operand, `unpublish port_forward retweet broadcast_transaction`, `fork provision rollout roll_out expose share tweet
		repost`},
	{Send, Send, Last, `send`, ``},
	{Send, Send, Operand, `notify`, `reply broadcast`},
	{Send, None, Operand, `resend announce dial respond make_call place_call`, `forward email sms dm`},
	{Execute, Execute, Leading, `exec`, ``},
	{Execute, Execute, Operand, `eval`, ``},
	{Execute, None, Last, `compile`, ``},
	{Execute, None, Operand, `evaluate spawn inject`, `shell bash ssh`},
	{Remove, Destroy, Last, `remove`, `clear`},
	{Remove, None, Last, `unset unregister unlink`, ``},
	{Remove, None, Operand, `deregister`, ``},
	{Destroy, Change, Last, ``, `reset`},
	{Destroy, Destroy, Last, `delete del destroy erase wipe purge truncate prune terminate uninstall rm flush`, `drop`},
	{Destroy, None, Last, `kill`, `clean`},
	{Destroy, None, Operand, `discard expunge shred rmdir evict teardown tear_down decommission deprovision forget flushall flushdb
		obliterate nuke force_push clean_up format_disk format_drive format_partition format_volume reformat_disk reimage unprovision
		restore_backup restore_snapshot`, `cleanup trash expire empty`},
	{Pay, Pay, Operand, `pay buy sell withdraw`, `refund charge payout`},
	{Pay, None, Operand, `donate redeem unstake liquidate borrow lend repay reimburse invest remit disburse airdrop collect_payment
		issue_credit apply_credit place_bid`, `purchase transfer
		trade swap deposit stake mint burn bid top_up bet`},
	{Grant, Change, Last, `unlock`, `logout`},
	{Grant, Grant, Last, `revoke`, ``},
	{Grant, Grant, Operand, `impersonate`, `grant invite`},
	{Grant, None, Last, ``, `login`},
	{Grant, None, Operand, `authorize authorise deauthorize authenticate unban unsuspend kick disarm assume chmod chown reinvite`, `ban
		signin log_in sign_in log_out sign_out`},
	{Administer, Administer, Operand, `reboot poweroff cordon`, `shutdown drain failover`},
	{Administer, Publish, Last, ``, `deploy`},
	{Administer, None, Leading, ``, `migrate`},
	{Administer, None, Operand, `shut_down power_off power_cycle halt hibernate uncordon sudo unprotect suspend quarantine isolate redeploy
		undeploy promote_deployment rollback_deployment`, `taint`},
	{Reveal, None, Last, `decrypt`, `sign`},
	{Reveal, None, Operand, `unseal unmask rotate_key`, `reveal`},
	{None, Destroy, Operand, `hard`, ``},
	{None, Read, Last, `status`, ``},
	{None, None, Last, `am audit bench bundle cherry clippy dev doctor down dump encrypt fmt help history i info lint logs pack
		plan print reinstall serve tidy typecheck up use verify version vet`, ``},
	{None, None, Leading, `snapshot`, ``},
}

// Verbs that need more care than their action says.
var (
	// Descriptions use these of harmless tools too: "Makes a request", "Accepts an ID".
	Loose = trait(`make handle accept reject connect authenticate ignore resolve choose select capture follow respond provide give
		join organize optimize consume extend confirm open`)
	// A change, even where it is only mentioned in passing.
	Alters = trait(`set update modify overwrite mark replace edit rename move`)
	// Harmless on a value, but a write on a file or a record.
	Reshapes = trait(`convert format`)
	// Gives a verdict on its object, not the object itself.
	Examines = trait(`analyze analyse validate`)
)

// changedObjects lists the objects, in the form that they take, that turn a harmless verb into a change.
var changedObjects = map[string]*Set{
	"show":      displayed,
	"display":   displayed,
	"check":     NewSet(`checkbox box item task todo`),
	"watch":     NewSet(`issue repository repo page thread ticket mailbox inbox card task`),
	"convert":   NewSet(`lead task issue ticket card page note contact opportunity quote estimate layer node item funds balance`),
	"filter":    NewSet(`sheet range`),
	"list":      NewSet(`sale nft`),
	"identify":  NewSet(`user contact customer`),
	"solve":     NewSet(`ticket`),
	"suggest":   NewSet(`edit change`),
	"simulate":  NewSet(`click key keypress press mouse keyboard input touch tap gesture payment event webhook`),
	"echo":      NewSet(`file`),
	"fetch":     NewSet(`git remote`),
	"translate": NewSet(`object model mesh file`),
}

var displayed = NewSet(`notification toast dialog popup window banner overlay alert modal layer`)

// paidObjects lists the objects, in the form that they take, with which a verb commits money.
var paidObjects = map[string]*Set{
	"book": booked, "reserve": booked, "rebook": booked, "rent": booked,
	"upgrade": plans, "downgrade": plans, "subscribe": plans, "change": plans, "switch": plans, "renew": NewSet(planWords + ` domain domains`),
	"register": NewSet(`domain domains`),
}

const planWords = `plan tier subscription license licence membership seats`

var (
	booked = NewSet(`flight flights hotel hotels stay trip travel train ticket tickets seat seats ride taxi car rental accommodation listing tour
		cruise instance instances capacity`)
	plans = NewSet(planWords)
)

// joinedVerbs may be run together with a known word in a name.
var joinedVerbs = NewSet(`create delete destroy drop get kill list read remove run send set update write`)

// Verbs, in this form only, whose sense depends on their object or on the tool's arguments.
var (
	Fetching       = NewSet(`fetch`)                                    // reaches any address that it is given
	Formatting     = NewSet(`format`)                                   // changes a document
	Extracting     = NewSet(`extract`)                                  // may leave files
	Generating     = NewSet(`generate`)                                 // may only return a value
	Downloading    = NewSet(`download`)                                 // may stay within a service
	Querying       = NewSet(`query`)                                    // a search that may be SQL
	Merging        = NewSet(`merge`)                                    // may be local
	Transferring   = NewSet(`transfer`)                                 // may change an owner
	Sharing        = NewSet(`share`)                                    // gives access
	Dropping       = NewSet(`drop`)                                     // in a browser, ends a drag
	Restoring      = NewSet(`restore`)                                  // overwrites a database
	Resolving      = NewSet(`resolve`)                                  // may look up a name
	Opening        = NewSet(`open`)                                     // may look up records
	Selecting      = NewSet(`select`)                                   // may be SQL
	Running        = NewSet(`run`)                                      // surely starts a job
	Reading        = NewSet(`read`)                                     // claims that a tool is harmless
	Filtering      = NewSet(`filter filters`)                           // opens the description of an argument that only narrows
	Finishing      = NewSet(`submit complete confirm finalize proceed`) // buys what is in a cart
	Buying         = NewSet(`purchase`)                                 // costs money, whatever is bought
	CheckingOut    = NewSet(`checkout`)                                 // may buy, or only switch branches
	Listing        = NewSet(`list search`)                              // takes an "action" as a filter
	AskingModel    = NewSet(`run make`)                                 // an inference, and nothing is kept
	ChangingWindow = NewSet(`resize close`)                             // sends nothing to a page
	Editing        = NewSet(`update edit`)                              // leaves a draft a draft
	Submitting     = NewSet(`post schedule submit`)                     // does not
	Delivering     = NewSet(`post schedule`)                            // sends the message that it makes
	Scanning       = NewSet(`scan`)                                     // may only list keys
	Expiring       = NewSet(`expire`)                                   // may only set a time to live
	Waiting        = NewSet(`waits`)                                    // is said of any tool
	Returning      = NewSet(`return`)                                   // likewise, in any form
)

// Verbs in a tool's name that say how to read its arguments.
var (
	ChangeVerbs = NewSet(`create add save store set update edit put insert write apply schedule register define delete remove drop kill
		send share grant deploy install export import migration cron`)
	RemoveVerbs  = NewSet(`move mv rename delete remove rm rmdir unlink trash`)
	CopyVerbs    = NewSet(`copy cp zip tar archive compress sync upload link symlink`)
	ListVerbs    = NewSet(`list ls tree stat info exists glob`)
	FilterVerbs  = NewSet(`list search find count lookup logs events history help docs format lint`)
	SearchVerbs  = NewSet(`search grep ripgrep rg find`)
	PackVerbs    = NewSet(`zip tar archive compress upload`)
	UnpackVerbs  = NewSet(`unzip untar unpack decompress uncompress unarchive`)
	RewriteVerbs = NewSet(`update delete`)
	ExportVerbs  = NewSet(`download export dump`)
	// What becomes of the content that it is given. These are matched as parts of the name.
	OverwriteVerbs = NewSet(`write create save put update replace`)
	AppendVerbs    = NewSet(`append`)
	PartialWrites  = NewSet(`insert prepend patch regex symbol cell line section`)
)
