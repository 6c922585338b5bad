package lexicon

// verbs lists each action's words in their plain form; a_b is a phrase. Those
// that are also nouns count as verbs only where their place shows it.
var verbs = [...]struct {
	action            Action
	always, alsoNouns string
}{
	{Compute,
		`calculate calc convert encode decode parse translate summarize summarise simulate demonstrate
		 multiply subtract divide solve think predict classify tokenize geocode explain suggest recommend
		 decompile disassemble`,
		`compute echo sum format estimate hash forecast`},
	{Read,
		`get retrieve describe inspect show ls cat obtain enumerate examine analyze analyse compare validate
		 detect identify determine explore whoami return autocomplete provides tells gives see wait fetch
		 diagnose introspect whois block_until take_screenshot take_snapshot`,
		`list read view display check count diff preview peek tail blame browse extract poll watch
		 screenshot health_check`},
	{Search, `find locate discover grep look_up look_for scan_key scan_table`, `search lookup query filter glob recall`},
	{Produce, `generate render synthesize`, `export load`},
	{Visit, `scrape navigate visit curl wget go_to goto go_back go_forward`, `crawl download ping probe`},
	{Run, `execute perform invoke launch rerun initiate`, `run trigger call retry dispatch start build test scan request replay`},
	{Draft, `compose`, `draft`},
	{Create,
		`create add insert append prepend make upsert save write put attach register initialize init
		 mkdir remember memorize ingest populate set_up submit emit`,
		`new upload import copy duplicate clone store record schedule post comment book setup seed log
		 capture place open track index backup`},
	{Change,
		`update edit modify rename replace overwrite configure apply assign reassign unassign mv cp reorder
		 rearrange resolve reopen unarchive unpin unstar unmark unlabel untag unsubscribe subscribe follow unfollow
		 increment decrement incr decr acknowledge accept reject decline approve confirm finalize adjust amend
		 annotate associate disassociate dissociate detach connect disconnect join leave mute unmute snooze reschedule
		 synchronize organize optimize refactor compress decompress unzip resize rotate turn mutate alter
		 react unstage choose enqueue dequeue consume ack escalate enroll unenroll extend renew
		 rebuild regenerate untrash undelete unapprove rewrite integrate unblock reindex redact provide give return_to check_in check_out check_off
		 hide unhide customize customise revise unfavorite unresolve reprioritize reprocess resync rescan
		 relocate deny ignore unlike unflag unmerge ungroup deduplicate unwatch uncheck untrack`,
		`set patch change move mark tag label link pin star flag sync commit checkout switch stage stash rebase pull
		 cherry_pick transition complete fix refresh toggle vote like rate gzip zip lock play pop split bump claim
		 trim compact block style highlight favorite favourite bookmark crop draw align protect`},
	{Manage, `manage handle administer`, `control`},
	{Undo, `cancel abort revert undo restore dismiss withhold`, `close archive rollback roll_back void end`},
	{Switch, `enable disable activate deactivate reactivate resume unpause restart`, `stop pause reload`},
	{Operate, `emulate_media emulate_device emulate_viewport emulate_network emulate_cpu`, `click tap type fill press drag hover swipe scroll select`},
	{Publish,
		`publish unpublish promote port_forward retweet broadcast_transaction`,
		`push merge release fork provision scale install upgrade rollout roll_out expose share tweet repost`},
	{Send, `send notify resend announce dial respond make_call place_call`, `reply forward broadcast email sms dm`},
	{Execute, `exec eval evaluate spawn compile inject`, `shell bash ssh`},
	{Remove, `remove unset deregister unregister unlink`, `clear`},
	{Destroy,
		`delete del destroy erase wipe purge truncate prune terminate uninstall discard expunge shred rm rmdir kill
		 evict teardown tear_down decommission deprovision forget flush flushall flushdb obliterate nuke force_push clean_up
		 format_disk format_drive format_partition format_volume reformat_disk reimage unprovision restore_backup restore_snapshot`,
		`drop reset clean cleanup trash expire empty`},
	{Pay,
		`pay buy sell withdraw donate redeem unstake liquidate borrow lend repay reimburse invest remit disburse airdrop`,
		`refund charge purchase transfer trade swap deposit stake mint burn bid payout top_up bet`},
	{Grant,
		`revoke authorize authorise deauthorize authenticate impersonate unban unsuspend kick unlock disarm assume chmod chown reinvite`,
		`grant invite ban login logout signin log_in sign_in log_out sign_out`},
	{Administer,
		`reboot shut_down power_off poweroff power_cycle halt hibernate cordon uncordon sudo unprotect suspend quarantine isolate
		 redeploy undeploy promote_deployment rollback_deployment`,
		`deploy shutdown drain failover taint migrate`},
	{Reveal, `decrypt unseal unmask rotate_key`, `reveal sign`},
}

// verbTraits marks verbs that need more care than their action says.
var verbTraits = [...]struct {
	trait Trait
	words string
}{
	// Descriptions use these of harmless tools too: "Makes a request", "Accepts an ID".
	{Loose, `make handle accept reject connect authenticate ignore resolve choose select capture follow respond provide give
		join organize optimize consume extend confirm open`},
	// A change, even where it is only mentioned in passing.
	{Alters, `set update modify overwrite mark replace edit rename move`},
	// Harmless on a value, but a write on a file or a record.
	{Reshapes, `convert format`},
	// Gives a verdict on its object, not the object itself.
	{Examines, `analyze analyse validate`},
}

// actingObjects lists the objects, in the form that they take, that turn a harmless verb into a change.
var actingObjects = [...]struct{ verbs, objects string }{
	{`show display`, `notification toast dialog popup window banner overlay alert modal layer`},
	{`check`, `checkbox box item task todo`},
	{`watch`, `issue repository repo page thread ticket mailbox inbox card task`},
	{`convert`, `lead task issue ticket card page note contact opportunity quote estimate layer node item funds balance`},
	{`filter`, `sheet range`},
	{`list`, `sale nft`},
	{`identify`, `user contact customer`},
	{`solve`, `ticket`},
	{`suggest`, `edit change`},
	{`simulate`, `click key keypress press mouse keyboard input touch tap gesture payment event webhook`},
	{`echo`, `file`},
	{`fetch`, `git remote`},
	{`translate`, `object model mesh file`},
}

// pluralVerbs follow a plural subject, so the word before one is a noun: "Updates are slow".
var pluralVerbs = [...]string{"are", "were", "remain", "stay", "require", "need", "can", "cannot", "may", "must"}

// gluedVerbs may be run together with a known word in a name.
var gluedVerbs = [...]string{"create", "delete", "destroy", "drop", "get", "kill", "list", "read", "remove", "run", "send", "set", "update", "write"}

// grammar lists words that shape a sentence. They have no -s form.
var grammar = [...]struct {
	trait Trait
	words string
}{
	{Conjunction, `and or then`},
	{Preposition, `to from in into for by with on of at as about`},
	{Article, `a an the`},
	{Pronoun, `it them each`},
	{Relative, `who whose which that where`},
	// Ends a name without being its subject; "v" is what is left of "V2".
	{Padding, `tool v bulk batch many multi`},
	// What may come before the main verb of a description.
	{Filler, `this the a an tool function endpoint method command use used it to you can will allows allow lets let
		helps enables that which is for when want need please also always only permanently immediately automatically
		recursively quickly safely directly optionally completely irreversibly bulk batch efficiently
		attempts attempt try tries user users re all current detailed`},
	// What follows is a means, a condition or a denial, not what the tool does.
	{Aside, `using via requires require required requiring needs must without not never no nor cannot don't doesn't
		if unless when before after use used excluding except instead how whether`},
}
