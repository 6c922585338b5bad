package lexicon

// nouns lists subjects in the singular; a_b is a phrase.
var nouns = [...]struct {
	trait Trait
	words string
}{
	// What an MCP server sends to its own client.
	{Protocol, `elicitation sampling_request progress_notification`},
	// Gives access to whoever reads it.
	{Secret, `secret password passwd passphrase passcode credential cred kubeconfig mnemonic keychain keyring keystore
		apikey totp otp cookie dotenv printenv environ jwt dsn
		api_key private_key secret_key access_key ssh_key signing_key encryption_key master_key account_key service_key
		auth_key license_key publishable_key anon_key deploy_key admin_key key_pair keypair stream_key storage_key
		access_token api_token auth_token refresh_token bearer_token session_token oauth_token id_token service_token
		personal_token registration_token authentication_token authorization_token security_token runner_token tunnel_token
		seed_phrase recovery_phrase recovery_code backup_code connection_string connection_uri connection_url
		env_var env_variable environment_variable environment_var config_var storage_state key_vault keyvault vault_item
		ci_variable cd_variable pipeline_variable project_variable group_variable wallet_seed
		trigger_token sas_token bot_token app_token user_token join_token webhook_token login_token service_role
		magic_link login_link auth_header authorization_header database_uri database_url factor_code fa_code mfa_code
		card_number cvv cvc password_item secure_note ssm_parameter password_manager secret_manager
		recovery_key unseal_key root_token shared_key preshared_key psk wallet_key sdk_key client_key app_key application_key
		subscription_key function_key webhook_key ssh_private pfx env_file process_environment card_pin verification_code bearer`},
	// A secret that is issued to someone, so making one gives access.
	{Credential, `apikey api_key access_key ssh_key deploy_key access_token api_token personal_token service_token token password`},
	// A secret when it is the object, unless the subject is coins or text.
	{MaybeSecret, `token env`},
	// Often holds a secret, or acts as one.
	{Sensitive, `signed_url signed_link signed_download signed_upload invite_link invitation_link invite_url
		presigned sas_url local_storage session_storage localstorage terraform_state tfstate
		clipboard app_setting application_setting appsetting`},
	// The variables of something deployed are where its secrets are kept.
	{Variable, `variable var`},
	{Deployed, `pipeline pipeline_schedule ci terraform deployment service environment repository runner build`},
	// After a secret's name, these show that the secret itself is not the object.
	{AboutSecret, `scanning scan alert policy count usage name metadata status strength requirement expiry expiration
		type schema doc documentation consent banner rotation leak finding`},
	// Holds secrets, unless the subject is notes or coins.
	{Vault, `vault password_manager secret_manager parameter_store`},
	{Notes, `note markdown obsidian file folder directory document tag backup`},
	// Its "keys" are secrets, unlike a table's.
	{KeyHolder, `account kms wallet service cryptographic encryption`},
	{Withheld, `masked redacted not_values never_values without_values no_values names_only metadata_only`},

	{Access, `permission role acl iam rbac privilege collaborator membership invitation mfa sso saml scim oauth authentication ownership
		entitlement delegate service_account access_policy access_control access_rule access_list access_group access_level access_request user_group
		user_account auth_factor authorization delegation bucket_policy trust_policy admin_right access_right user_right`},
	{MaybeAccess, `user member access admin owner identity invite grant share principal authenticator sharing`},
	// To put a person in one is to give them its access.
	{Group, `group team`},

	{Money, `payee beneficiary payment invoice refund payout payroll_run pay_run payrun billing bill expense fund money
		credit_note credit_memo bank_transaction bank_transfer bank_account wire_transfer journal_entry manual_journal
		purchase_order sales_order market_order limit_order stop_order gift_card checkout_session charge dispute coupon
		withdrawal deposit collateral voucher loan leverage liquidity eth btc sol usdc usdt lamport erc bitcoin crypto coin wallet`},
	{MaybeMoney, `order transaction tx subscription transfer trade position price purchase swap checkout bet`},
	{NotMoney, `database sql sort topic notification webhook pubsub queue layer element window cursor node file call ticket slide
		parent board navigation issue folder collection`},
	{Crypto, `blockchain chain crypto coin erc nft solana ethereum evm defi dex wallet price market symbol contract llm onchain
		balance swap liquidity mint design`},
	// Any write to one of these can cost money.
	{Onchain, `smart_contract erc onchain blockchain solana`},
	{Identifier, `id uid uuid identifier name address hostname domain ens dns`},

	// Changing one of these changes the guard on a whole system.
	{System, `firewall security_group security_policy network_policy branch_protection audit_log
		system_setting org_setting organization_setting production allowlist whitelist blocklist blacklist kernel registry_key
		org_policy organization_policy password_policy retention_policy security_setting security_rule waf`},
	// Runs somewhere, and others may depend on it.
	{Machine, `cluster instance vm droplet server container pod service machine node_pool nodepool virtual_machine daemon stack
		dyno workload statefulset daemonset replica lxc`},
	// Others see it or rely on it.
	{Shared, `domain deployment deploy release repository repo gist pull_request merge_request pr worker lambda
		bucket certificate route zone tweet site feature_flag
		edge_function storage_config cron binding workflow pipeline pipeline_schedule namespace proxy forwarding forwarding_address
		endpoint network_volume persistent_volume tunnel ssl public_link`},
	{Infrastructure, `dns kubernetes helm terraform load_balancer cdn vpc subnet ingress webhook cloudformation ssh
		vlan wlan vpn port_forward`},
	{Message, `message email mail sms mms dm reply notification whatsapp phone_call voice_call outbound_call direct_message
		campaign newsletter`},
	{Mail, `email mail inbox mailbox`},

	{Code, `command cmd script shell bash powershell zsh terminal code javascript js python applescript subprocess process
		program sql cypher cli repl kubectl snippet migration statement ddl`},
	{Job, `test job workflow pipeline build task action automation playbook lambda function container pod notebook cell app
		application actor agent deploy deployment`},
	{Query, `sql cypher graphql sparql ddl sqlite postgres postgresql mysql`},
	{Database, `database db duckdb clickhouse bigquery snowflake`},
	// Can be had without changing anything.
	{Report, `report status info information detail stat statistic summary history overview analysis analytics metric
		search query lookup tree health version insight help documentation doc log listing reader viewer screenshot`},
	// A model's answer, which is returned and not kept.
	{Inference, `inference text_generation chat_completion`},
	// Is made on the spot, and kept nowhere.
	{Value, `uuid guid ulid nanoid random_number random_string lorem ipsum hash checksum slug embedding deeplink deep_link`},
	// A part of a document that is edited in place.
	{Layout, `document doc sheet spreadsheet worksheet slide range cell row column paragraph table`},
	// As the last word of a name without a verb, shows a read.
	{State, `status info information detail stat statistic overview help`},

	{File, `file directory dir disk filesystem file_system`},
	{Media, `audio video frame archive zip pdf`},
	{Git, `git`},
	// Shows that a file is kept by a service, not on this machine.
	{Hosted, `repository repo bucket cloud drive remote storage attachment server api`},
	{Browser, `browser tab element selector dom mouse keyboard screen dialog viewport`},
	{Address, `url webpage web_page website`},
	{Web, `web browser internet url website webpage web_page http https news online`},

	{Unsent, `draft`},
	// Taking one of these off loses nothing.
	{Marker, `label tag reaction assignee reviewer watcher star bookmark pin filter selection highlight breakpoint association
		relation favorite cache`},
	{Forever, `permanently permanent irreversible irreversibly be_undone unrecoverable`},
	// Is said of the tool itself, where "permanently" may be said of anything.
	{Irreversible, `irreversible be_undone is_destructive`},
	{Harmless, `read_only readonly select_query select_statement only_select`},

	// Phrases whose parts would mislead.
	{AlsoNoun, `dry_run change_log pull_zone run_id check_run test_run test_case test_plan work_order sort_order change_request
		feature_request push_notification drop_down open_api status_code zip_code qr_code postal_code country_code source_code
		public_key code_block code_review page_token open_source`},
}
