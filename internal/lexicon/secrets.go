package lexicon

// The words and phrases that name a secret wherever they stand. Each list below adds those that are sure
// enough in its own place: a cookie is a secret in a tool's name, and may be a consent banner in a route.
const (
	passwordWords = `secret password passwd passphrase `
	secretWords   = passwordWords + `apikey `
	secretPhrases = `api_key private_key secret_key signing_key encryption_key master_key access_token api_token auth_token
		refresh_token session_token connection_string recovery_code `
)

// In a tool's definition.
const secretsInDefinitions = secretWords + secretPhrases + `
	passcode credential cred kubeconfig mnemonic keychain keyring keystore totp otp cookie dotenv printenv environ jwt dsn
	access_key ssh_key account_key service_key auth_key license_key publishable_key anon_key deploy_key admin_key key_pair keypair
	stream_key storage_key bearer_token oauth_token id_token service_token personal_token registration_token authentication_token
	authorization_token security_token runner_token tunnel_token seed_phrase recovery_phrase backup_code connection_uri
	connection_url env_var env_variable environment_variable environment_var config_var storage_state key_vault keyvault
	vault_item ci_variable cd_variable pipeline_variable project_variable group_variable wallet_seed trigger_token sas_token
	bot_token app_token user_token join_token webhook_token login_token service_role magic_link login_link auth_header
	authorization_header database_uri database_url factor_code fa_code mfa_code card_number cvv cvc password_item secure_note
	ssm_parameter password_manager secret_manager recovery_key unseal_key root_token shared_key preshared_key psk wallet_key
	sdk_key client_key app_key application_key subscription_key function_key webhook_key ssh_private pfx env_file
	process_environment card_pin verification_code bearer`

// SecretStems spare splitting most descriptions. They leave out a first letter, which may have either case.
var SecretStems = NewSet(`ecret oken assword assphrase redential key Key KEY SECRET TOKEN PASSWORD onnection`)

// In an action's value, a kind of object or a route.
var (
	SecretSubjects = NewSet(secretWords + secretPhrases + `secrets passwords apikeys credential credentials tokens env access_key deploy_key config_var`)
	// SecretSegments count where they are a whole step of a route.
	SecretSegments      = NewSet(`token keys variables vault kubeconfig`)
	MaybeSecretSubjects = NewSet(`token tokens key keys cookie cookies storage link url code codes login session env clipboard card`)
)

// At the end of a name in SQL.
var (
	SecretColumns = NewSet(secretWords + secretPhrases + `password_hash passwordhash password_digest rolpassword authentication_string
		reset_token reset_password_token secret_access_key accesstoken refreshtoken sessiontoken authtoken apitoken secretkey privatekey
		clientsecret hashedpassword pass_hash pwd_hash recovery_codes backup_codes totp_seed otp_seed`)
	// TokenColumns hold credentials in a table of logins, and elsewhere they may.
	TokenColumns = NewSet(`token token_hash token_digest token_value jwt cookie otp pwd passcode credential credentials session_key
		session_data auth_key access_key auth_code reset_code verification_code`)
	SecretSettings = NewSet(secretWords + `conninfo _key _token passphrase_command`)
)

// In the name of a field or a key.
var (
	// A name that opens with one of FlagWords says something about a secret, and is none.
	FlagWords = NewSet(`has is can no must needs need require requires required force change changed reset forgot allow use uses with without`)
	// A token after one of PlainTokens is no credential.
	PlainTokens = NewSet(`has is page next prev previous continuation pagination cursor sync resume per first last input output prompt completion
		cached total max base quote stop eos bos num n`)
	// SecretForms may follow a secret's name.
	SecretForms = NewSet(`hash hashes digest value values plain plaintext raw encrypted json data`)
)

// Anywhere in a name on a command line; ^ and $ stand for its ends.
var (
	SecretVariables = NewSet(secretWords + `passw token credential private cookie jwt webhook ^pass$ _pass$ _pwd$ _key$ _key_ _auth$ ^auth_
		_dsn$ _pat$ database_ur db_ur redis_url$ ^mongodb_uri$ ^mongo_uri$ ^postgres_url$ connection_string`)
	// SecretFlags are the flags and subcommands that a secret may follow.
	SecretFlags = NewSet(secretWords + `pass token key auth credential login pw bearer cookie otp -pin$ ^pin$ ^unlock$`)
)

// As the last word of a name in a config, a file or a result.
var (
	// SecretEndings also end a longer word, as in PGPASSWORD.
	SecretEndings       = NewSet(secretWords + `token authorization cookie cookies accesskey privatekey secretkey`)
	SecretAbbreviations = NewSet(`pass pat pw pwd`)
	// LikelySecrets name a secret or a way of logging in, as in AUTH=anonymous.
	LikelySecrets = NewSet(`auth bearer credential credentials jwt sk`)
	// PossibleSecrets name a secret in settings, and other things in data.
	PossibleSecrets = NewSet(`key keys passwords pepper salt secrets sig signature tokens`)
	// NeverPublic count anywhere in the name, even beside "public". An API key may be a public one.
	NeverPublic = NewSet(passwordWords + `pass private`)
	// SecretKeyKinds come before "key" in the name of a secret one.
	SecretKeyKinds = NewSet(`access account admin api app application auth encryption hmac jwt licence license master private role secret
		service shared signing subscription`)
)
