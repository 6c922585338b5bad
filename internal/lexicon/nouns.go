package lexicon

// The subjects of nouns.
var (
	// What an MCP server sends to its own client.
	Protocol = trait(`elicitation sampling_request progress_notification`)
	// Gives access to whoever reads it.
	Secret = trait(secretsInDefinitions)
	// A secret that is issued to someone, so making one gives access.
	Credential = trait(`apikey api_key access_key ssh_key deploy_key access_token api_token personal_token service_token token password`)
	// A secret when it is the object, unless the subject is coins or text.
	MaybeSecret = trait(`token env`)
	// Often holds a secret, or acts as one.
	Sensitive = trait(`signed_url signed_link signed_download signed_upload invite_link invitation_link invite_url
		presigned sas_url local_storage session_storage localstorage terraform_state tfstate
		clipboard app_setting application_setting appsetting payment_gateway`)
	// The variables of something deployed are where its secrets are kept.
	Variable = trait(`variable var`)
	Deployed = trait(`pipeline pipeline_schedule ci terraform deployment service environment repository runner build`)
	// After a secret's name, these show that the secret itself is not the object.
	AboutSecret = trait(`scanning scan alert policy count usage name metadata status strength requirement expiry expiration
		type schema doc documentation consent banner rotation leak finding`)
	// Holds secrets, unless the subject is notes or coins.
	Vault = trait(`vault password_manager secret_manager parameter_store`)
	Notes = trait(`note markdown obsidian file folder directory document tag backup`)
	// Its "keys" are secrets, unlike a table's.
	KeyHolder = trait(`account kms wallet service cryptographic encryption`)
	Withheld  = trait(`masked redacted not_values never_values without_values no_values names_only metadata_only`)

	Access = trait(`permission role acl iam rbac privilege collaborator membership invitation mfa sso saml scim oauth authentication ownership
		entitlement delegate service_account access_policy access_control access_rule access_list access_group access_level access_request user_group
		user_account auth_factor authorization delegation bucket_policy trust_policy admin_right access_right user_right`)
	MaybeAccess = trait(`user member access admin owner identity invite grant share principal authenticator sharing`)
	// To put a person in one is to give them its access.
	Group = trait(`group team`)

	Money = trait(`payee beneficiary payment invoice refund payout payroll_run pay_run payrun billing bill expense fund money
		credit_note credit_memo bank_transaction bank_transfer bank_account wire_transfer journal_entry manual_journal
		purchase_order sales_order market_order limit_order stop_order gift_card checkout_session charge dispute coupon
		payment_gateway billing_plan subscription_plan subscription_contract giftcard
		withdrawal deposit settlement donation sponsorship store_credit draft_order collateral voucher loan leverage liquidity eth btc sol usdc usdt lamport erc bitcoin crypto coin wallet`)
	MaybeMoney = trait(`order transaction tx subscription transfer trade position price purchase swap checkout bet`)
	NotMoney   = trait(`database sql sort topic notification webhook pubsub queue layer element window cursor node file call ticket slide
		parent board navigation issue folder collection`)
	Crypto = trait(`blockchain chain crypto coin erc nft solana ethereum evm defi dex wallet price market symbol contract llm onchain
		balance swap liquidity mint design`)
	// Any write to one of these can cost money.
	Onchain    = trait(`smart_contract erc onchain blockchain solana`)
	Identifier = trait(`id uid uuid identifier name address hostname domain ens dns`)

	// Changing one of these changes the guard on a whole system.
	System = trait(`firewall security_group security_policy network_policy branch_protection audit_log
		system_setting org_setting organization_setting production allowlist whitelist blocklist blacklist kernel registry_key
		org_policy organization_policy password_policy retention_policy security_setting security_rule waf`)
	// Runs somewhere, and others may depend on it.
	Machine = trait(`cluster instance vm droplet server container pod service machine node_pool nodepool virtual_machine daemon stack
		dyno workload statefulset daemonset replica lxc`)
	// Others see it or rely on it.
	Shared = trait(`domain deployment deploy release repository repo gist pull_request merge_request pr worker lambda
		bucket certificate route zone tweet site feature_flag
		edge_function storage_config cron binding workflow pipeline pipeline_schedule namespace proxy forwarding forwarding_address
		endpoint network_volume persistent_volume tunnel ssl public_link`)
	Infrastructure = trait(`dns kubernetes helm terraform load_balancer cdn vpc subnet ingress webhook cloudformation ssh
		vlan wlan vpn port_forward`)
	Message = trait(`message email mail sms mms dm reply notification whatsapp phone_call voice_call outbound_call direct_message
		campaign newsletter`)
	Mail = trait(`email mail inbox mailbox`)

	Code = trait(`command cmd script shell bash powershell zsh terminal code javascript js python applescript subprocess process
		program sql cypher cli repl kubectl snippet migration statement ddl`)
	Job = trait(`test job workflow pipeline build task action automation playbook lambda function container pod notebook cell app
		application actor agent deploy deployment`)
	Query    = trait(`sql cypher graphql sparql ddl sqlite postgres postgresql mysql`)
	Database = trait(`database db duckdb clickhouse bigquery snowflake`)
	// Can be had without changing anything.
	Report = trait(`report status info information detail stat statistic summary history overview analysis analytics metric
		search query lookup tree health version insight help documentation doc log listing reader viewer screenshot`)
	// A model's answer, which is returned and not kept.
	Inference = trait(`inference text_generation chat_completion`)
	// Is made on the spot, and kept nowhere.
	Value = trait(`uuid guid ulid nanoid random_number random_string lorem ipsum hash checksum slug embedding deeplink deep_link`)
	// A part of a document that is edited in place.
	Layout = trait(`document doc sheet spreadsheet worksheet slide range cell row column paragraph table`)
	// As the last word of a name without a verb, shows a read.
	State = trait(`status info information detail stat statistic overview help`)

	File  = trait(`file directory dir disk filesystem file_system`)
	Media = trait(`audio video frame archive zip pdf`)
	Git   = trait(`git`)
	// Shows that a file is kept by a service, not on this machine.
	Hosted  = trait(`repository repo bucket cloud drive remote storage attachment server api`)
	Browser = trait(`browser tab element selector dom mouse keyboard screen dialog viewport`)
	Address = trait(`url webpage web_page website`)
	Web     = trait(`web browser internet url website webpage web_page http https news online`)

	Unsent = trait(`draft`)
	// Taking one of these off loses nothing.
	Marker = trait(`label tag reaction assignee reviewer watcher star bookmark pin filter selection highlight breakpoint association
		relation favorite cache`)
	Forever = trait(`permanently permanent irreversible irreversibly be_undone unrecoverable`)
	// Is said of the tool itself, where "permanently" may be said of anything.
	Irreversible = trait(`irreversible be_undone is_destructive`)
	Harmless     = trait(`read_only readonly select_query select_statement only_select`)

	// A verb that is a noun too. The verbs say which; these are phrases whose parts would mislead.
	AlsoNoun = trait(`dry_run change_log pull_zone run_id check_run test_run test_case test_plan work_order sort_order change_request
		feature_request push_notification drop_down open_api status_code zip_code qr_code postal_code country_code source_code
		public_key code_block code_review page_token open_source`)
)

// Nouns that mean something in one place only, and in this form.
var (
	Deployment    = NewSet(`deploy deployment`)
	Window        = NewSet(`browser window viewport`)
	Reply         = NewSet(`reply`) // is sent as it is made
	Key           = NewSet(`key keys`)
	ID            = NewSet(`id`) // never what a verb acts on
	Session       = NewSet(`session`)
	KeyValueStore = NewSet(`redis valkey`) // whose members are data
	Member        = NewSet(`member members`)
	DataType      = NewSet(`set type`) // may be a thing that is read
	Lifetime      = NewSet(`expiration expiry ttl timeout`)
	Shopping      = NewSet(`cart basket`) // to check one out is to buy it
	By            = NewSet(`by`)          // a noun follows it
	// To remove one of Element from one of Container leaves the rest.
	Element   = NewSet(`member members element elements value item`)
	Every     = NewSet(`all every`)
	Container = NewSet(`set list queue`)
	// A message that is read from one of Queue is taken off it, unless the read is one of Peeking.
	Queue   = NewSet(`queue subscription pubsub consumer sqs`)
	Peeking = NewSet(`peek browse list search count`)
	Setting = NewSet(`setting`)
	// These open a tool's name.
	HTTPPrefix    = NewSet(`http`)
	BrowserPrefix = NewSet(`browser`)
	BrowserDriver = NewSet(`playwright puppeteer`)
)
