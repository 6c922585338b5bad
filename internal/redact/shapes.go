package redact

// A shape is a kind of token that its issuer marks with a prefix. A token is at
// least minTokenSize bytes long, and a prefix at least three.
type shape struct {
	prefixes []string
	body     class
	min, max int               // of the body
	valid    func([]byte) bool // for prefixes that ordinary words have too
}

var shapes = []shape{
	{[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, alphanumeric, 30, 255, nil},                                   // GitHub
	{[]string{"github_pat_"}, base64URL, 40, 255, nil},                                                               // GitHub
	{[]string{"glpat-", "gldt-", "glrt-", "glptt-", "gloas-"}, dotted, 20, 400, nil},                                 // GitLab
	{[]string{"AKIA", "ASIA"}, upper | digit, 16, 16, nil},                                                           // AWS
	{[]string{"AIza"}, base64URL, 35, 35, nil},                                                                       // Google API
	{[]string{"GOCSPX-"}, base64URL, 24, 40, nil},                                                                    // Google OAuth client
	{[]string{"ya29."}, dotted, 30, 4096, nil},                                                                       // Google OAuth
	{[]string{"sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-v1-"}, base64URL, 20, 255, nil},              // Anthropic, OpenAI, OpenRouter
	{[]string{"sk-"}, alphanumeric, 32, 128, nil},                                                                    // OpenAI and imitators
	{[]string{"gsk_", "xai-", "pplx-"}, alphanumeric, 48, 100, nil},                                                  // Groq, xAI, Perplexity
	{[]string{"hf_"}, alphanumeric, 34, 40, looksRandom},                                                             // Hugging Face
	{[]string{"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xoxc-", "xapp-"}, base64URL, 20, 255, hasDigit}, // Slack
	{[]string{"sk_live_", "rk_live_", "sk_test_", "rk_test_"}, alphanumeric, 16, 255, nil},                           // Stripe
	{[]string{"whsec_"}, alphanumeric, 24, 100, nil},                                                                 // Stripe webhook
	{[]string{"npm_"}, alphanumeric, 36, 36, nil},                                                                    // npm
	{[]string{"pypi-AgE"}, base64URL, 50, 1024, nil},                                                                 // PyPI
	{[]string{"dckr_pat_"}, base64URL, 27, 64, nil},                                                                  // Docker Hub
	{[]string{"SG."}, dotted, 66, 66, looksRandom},                                                                   // SendGrid
	{[]string{"shpat_", "shpss_", "shpca_", "shppa_"}, alphanumeric, 32, 32, nil},                                    // Shopify
	{[]string{"dop_v1_", "doo_v1_", "dor_v1_"}, alphanumeric, 64, 64, nil},                                           // DigitalOcean
	{[]string{"lin_api_", "sbp_"}, alphanumeric, 40, 40, nil},                                                        // Linear, Supabase
	{[]string{"ntn_"}, alphanumeric, 40, 50, nil},                                                                    // Notion
	{[]string{"hvs.", "hvb."}, base64URL, 24, 400, looksRandom},                                                      // Vault
	{[]string{"glsa_"}, base64URL, 41, 41, nil},                                                                      // Grafana
	{[]string{"AGE-SECRET-KEY-1"}, upper | digit, 58, 58, nil},                                                       // age
	{[]string{"mcpgate_"}, upper | digit, 52, 52, nil},                                                               // our own API keys
	{[]string{"eyJ"}, dotted, 30, 16384, isSignedJWT},                                                                // JSON Web Token
}
