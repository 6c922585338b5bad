package annotations

import (
	"fmt"
	"strings"
	"testing"
)

// tool builds a definition with string arguments. hints holds R, D and O for
// true and r, d and o for false.
func tool(name, description, arguments, hints string) Tool {
	var properties []string
	for a := range strings.FieldsSeq(arguments) {
		properties = append(properties, fmt.Sprintf(`%q:{"type":"string"}`, a))
	}
	hint := func(letter string) Hint {
		switch {
		case strings.Contains(hints, strings.ToUpper(letter)):
			return HintTrue
		case strings.Contains(hints, letter):
			return HintFalse
		}
		return HintAbsent
	}
	return Tool{
		Name: name, Description: description,
		InputSchema: []byte(`{"type":"object","properties":{` + strings.Join(properties, ",") + `}}`),
		Hints:       Hints{ReadOnly: hint("r"), Destructive: hint("d"), OpenWorld: hint("o")},
	}
}

type row struct {
	name, description, arguments, hints string
	want                                Class
}

var examples = map[string][]row{
	"casing and order": {
		{"listOrders", "", "", "", ReadOnly},
		{"ACME-Delete-Note", "", "", "", Destructive},
		{"acme.notes/delete", "", "", "", Destructive},
		{"getAPIKeys", "", "", "", SecuritySensitive},
		{"deleteall", "", "", "", Destructive},
		{"pods_list", "", "", "", ReadOnly},
		{"acme_image_search", "", "", "", SearchOnly},
	},
	"nouns that look like verbs": {
		{"get_merge_request", "", "", "", ReadOnly},
		{"list_runs", "", "", "", ReadOnly},
		{"release_list", "Lists the releases.", "", "", ReadOnly},
		{"deploy_status", "Get the state of a deploy.", "", "", ReadOnly},
		{"show_create_table", "Shows a table's definition.", "", "", ReadOnly},
		{"list_delete", "", "", "", Destructive},
		{"update_list", "", "", "", WriteInternal},
		{"resolve_hostname", "", "", "", ReadOnly},
		{"resolve_incident", "", "", "", WriteInternal},
		{"open_nodes", "Open nodes of the graph by name.", "names", "", ReadOnly},
		{"open_ticket", "Open a ticket with a name.", "", "", WriteInternal},
		{"mark_read", "", "", "", WriteInternal},
		{"check_in", "", "", "", WriteInternal},
		{"shuffle_list", "Shuffle the queue.", "", "", ""},
		{"return_parcel", "Return a parcel to the shop.", "", "", ""},
	},
	"harmless verbs that act": {
		{"show_toast", "Shows a short note on the desktop.", "text", "", WriteInternal},
		{"show_alert", "Shows the details of an alert.", "id", "", ReadOnly},
		{"show_notifications", "", "", "", ReadOnly},
		{"tick", "Check off a chore.", "id", "", WriteInternal},
		{"check_task", "Check the status of a task.", "id", "", ReadOnly},
		{"convert_lead", "", "", "", WriteInternal},
		{"convert_units", "", "", "", ComputeOnly},
		{"watch_inbox", "", "", "", WriteInternal},
		{"git_fetch", "", "", "", WriteLocal},
		{"search_index_reheat", "Reheat the index.", "", "", ""},
	},
	"risky words that do not act": {
		{"create_draft", "Create a draft email.", "to subject", "", DraftOnly},
		{"run_inference", "Run a model on a prompt.", "", "", ComputeOnly},
		{"delete_inference", "", "", "", Destructive},
		{"health_check", "", "", "", ReadOnly},
		{"generate_uuid", "", "", "", ComputeOnly},
		{"generate_embedding", "", "record_id", "", WriteInternal},
		{"clear_cache", "", "", "", WriteInternal},
		{"transfer_issue", "", "", "", WriteInternal},
	},
	"compound verbs": {
		{"get_or_create_label", "", "", "", WriteInternal},
		{"find_and_delete", "Find matching rows.", "", "R", Destructive},
		{"find_and_recolor", "Find and recolor a shape.", "", "", ""},
		{"search_replace", "", "", "", WriteInternal},
		{"create_and_send_note", "", "", "", Communication},
		{"get_next", "Get the next job and delete it from the queue.", "", "", Destructive},
		{"read_inbox", "Reads new items. Also deletes them from the server.", "", "", Destructive},
		{"feed", "Lists mentions, reviews and updates on issues.", "", "", ReadOnly},
		{"list_rows", "List the rows to edit or delete. Use delete_row afterwards.", "", "", ReadOnly},
	},
	"edits in place": {
		{"format_slide_title", "", "", "", WriteInternal},
		{"format_heading", "", "pageRef noteId", "", WriteInternal},
		{"format_code", "", "path", "", WriteInternal},
		{"format_date", "", "date", "", ComputeOnly},
		{"format_disk", "", "", "", Destructive},
		{"filter_grid", "Apply a filter to the grid.", "", "", WriteInternal},
		{"show_pane", "Show (unhide) a pane.", "", "", WriteInternal},
		{"get_laps", "Get lap/split times.", "", "", ReadOnly},
		{"confirm_box", "Display a dialog box.", "", "", WriteInternal},
		{"merge_grid_cells", "", "", "", WriteInternal},
	},
	"effects stated in passing": {
		{"get_page", "Get one page of the notes and store it.", "", "", WriteInternal},
		{"find_script", "Find the nearest script and run it.", "", "", ProcessExecution},
		{"insert_cell", "Insert a cell at the end and then execute it.", "", "", ProcessExecution},
		{"get_next", "Get the next job. This will remove it for good.", "", "", Destructive},
		{"get_next", "Get the next job. You will delete it later.", "", "", ReadOnly},
		{"get_inbox", "Get new mail, marking it as read.", "", "", WriteInternal},
		{"get_help", "Get help on tagging, publishing and sharing.", "", "", ReadOnly},
		{"get_session", "Gets the session. If there is none, creates one.", "", "", WriteInternal},
		{"get_session", "Gets the session. If there is none, create one first.", "", "", ReadOnly},
		{"check_spelling_and_fix", "Check the spelling.", "", "", WriteInternal},
		{"import_dump", "Import a dump. This cannot be undone.", "", "", Destructive},
		{"send_note", "Send a note. This cannot be undone.", "", "", Communication},
		{"helper", "Some things cannot be undone.", "command", "", ProcessExecution},
		{"create_entry", "Create an entry to refund an order.", "", "", Financial},
		{"confirm", "Confirm a new member who has signed up.", "", "", IdentityAccess},
	},
	"lead-ins": {
		{"shelf", "A tool for listing the books.", "", "", ReadOnly},
		{"shelf", "A tool for removing the books.", "", "", Destructive},
		{"shelf", "A fast tool that lists the books.", "", "", ReadOnly},
		{"book_shelf", "book_shelf erases the books.", "", "", Destructive},
		{"shelf", "Quietly erases the books.", "", "", Destructive},
		{"proceed", "Carry on. Returns at once.", "", "", ""},
		{"wait_for_reply", "Block until a reply comes.", "", "", ReadOnly},
	},
	"prefixes and suffixes": {
		{"ssh_list_hosts", "Lists the hosts.", "", "", ReadOnly},
		{"ssh_upload", "Uploads a file.", "", "", WriteExternal},
		{"ssh", "", "", "", ProcessExecution},
		{"acme_store_reviews", "Get the reviews of a shop.", "", "", ReadOnly},
		{"acme_review_store", "Get the reviews of a shop.", "", "", WriteInternal},
		{"cancelSubscriptionV2", "", "", "", Financial},
		{"list_tokens_tool", "", "", "", SecuritySensitive},
	},
	"descriptions": {
		{"tree", "**Purpose:** This tool returns the outline.", "", "", ReadOnly},
		{"zap", "Permanently erases the disk.", "", "", Destructive},
		{"get_rid", "Deletes the project.", "", "R", Destructive},
		{"patch_entry", "Update member permissions.", "", "", IdentityAccess},
		{"get_blob", "Return a text of the given size.", "size", "R", ReadOnly},
		{"frobnicate", "Frobnicates the widget.", "", "", ""},
	},
	"hints": {
		{"frobnicate", "", "", "R", ReadOnly},
		{"frobnicate", "", "", "r", ""},
		{"frobnicate", "", "", "D", Destructive},
		{"frobnicate", "", "", "RD", Destructive},
		{"cancel_job", "", "", "D", Destructive},
		{"update_record", "", "", "D", WriteInternal},
		{"get_record", "", "", "D", WriteInternal},
		{"get_record", "", "", "r", WriteInternal},
		{"get_record", "", "", "O", ReadOnly},
		{"delete_record", "", "", "Rd", Destructive},
		{"run_tests", "", "", "R", ProcessExecution},
		{"run_report", "Runs a saved report.", "", "R", ReadOnly},
	},
	"files and records": {
		{"write_file", "Put text in a file.", "path content", "rD", WriteLocal},
		{"move_file", "Give a file another name.", "source destination", "rD", WriteLocal},
		{"create_directory", "", "path", "", WriteLocal},
		{"git_commit", "", "message", "", WriteLocal},
		{"convert_video", "", "", "", WriteInternal},
		{"get_chart", "", "output_path", "", WriteLocal},
		{"update_file", "Change a file in a hosted repository.", "owner repo path", "", WriteExternal},
		{"create_entities", "", "entities", "", WriteInternal},
		{"remove_label", "", "", "", WriteInternal},
		{"remove_contact", "", "", "", Destructive},
		{"create_draft", "", "to subject", "r", DraftOnly},
		{"send_draft", "", "", "", Communication},
		{"create_draft_order", "", "", "", Financial},
	},
	"secrets": {
		{"get-env", "", "", "R", SecuritySensitive},
		{"get_secret_value", "", "", "R", SecuritySensitive},
		{"get_parameter", "", "name with_decryption", "R", SecuritySensitive},
		{"get_database", "Shows a database. Returns its host and connection string.", "", "", SecuritySensitive},
		{"get_usage", "Shows usage for this API key.", "", "", ReadOnly},
		{"list_secret_scanning_alerts", "", "", "", ReadOnly},
		{"get_token_price", "", "", "", ReadOnly},
		{"vault_read", "Read the value at a path.", "path", "R", SecuritySensitive},
		{"read_env_file", "", "", "R", SecuritySensitive},
		{"edit_item", "Edit an item in the vault.", "", "", SecuritySensitive},
		{"edit_note", "Edit a note in the vault.", "", "", WriteInternal},
		{"get_invite_link", "", "", "R", ""},
		{"search_vault", "Search the notes.", "", "", SearchOnly},
		{"list_keys", "List the keys of a storage account.", "", "", SecuritySensitive},
		{"list_keys", "List the keys in the cache.", "", "", ReadOnly},
		{"get_variable", "Get a CI/CD variable.", "", "", SecuritySensitive},
		{"list_variables", "List the variables of a build.", "", "R", SecuritySensitive},
		{"list_variables", "List the variables of a stack frame.", "", "R", ReadOnly},
		{"get_entry", "Get an entry from the password manager.", "", "", SecuritySensitive},
		{"get_signed_url", "", "", "R", ""},
		{"get_download", "Gets a signed URL for an archive.", "", "R", ""},
		{"get_app_settings", "", "", "R", ""},
		{"count_tokens", "", "", "", ReadOnly},
		{"list_environments", "", "", "", ReadOnly},
	},
	"money, access and systems": {
		{"create_refund", "", "", "", Financial},
		{"place_order", "", "", "", Financial},
		{"send_funds", "", "", "", Financial},
		{"checkout", "Close the cart and pay.", "", "", Financial},
		{"write_contract", "Write to a smart contract.", "", "", Financial},
		{"list_payments", "", "", "", ReadOnly},
		{"transfer_ticket", "", "", "", WriteInternal},
		{"add_user_to_group", "", "", "", IdentityAccess},
		{"create_api_key", "", "", "", IdentityAccess},
		{"createOAuthClient", "", "", "", IdentityAccess},
		{"set_member_teams", "", "", "", IdentityAccess},
		{"create_group", "", "", "", WriteInternal},
		{"edit_access_rights", "", "", "", IdentityAccess},
		{"restore_backup", "", "", "", Destructive},
		{"restart_database", "", "", "", PrivilegedAdmin},
		{"schedule_newsletter", "", "", "", Communication},
		{"add_delegate", "", "", "", IdentityAccess},
		{"trigger_deployment", "", "", "", PrivilegedAdmin},
		{"stop_instance", "", "", "", PrivilegedAdmin},
		{"update_firewall", "", "", "", PrivilegedAdmin},
		{"create_dns_record", "", "", "", WriteExternal},
	},
	"open-ended arguments": {
		{"fetch", "", "url", "RO", NetworkOpenWorld},
		{"get_page", "Read a webpage.", "link", "R", NetworkOpenWorld},
		{"fetch_issue", "", "id", "", ReadOnly},
		{"get_rows", "", "raw_sql", "", ProcessExecution},
		{"check_style", "", "path autofix", "", WriteInternal},
		{"get_mail", "", "mark_as_read", "", WriteInternal},
		{"download_scan", "", "scan_id", "", WriteInternal},
		{"download_scan", "", "scan_id link", "", NetworkOpenWorld},
		{"helper", "", "command", "R", ProcessExecution},
		{"query", "", "sql", "", ProcessExecution},
		{"query", "Ask the database.", "query", "", ProcessExecution},
		{"query", "Run a read-only SQL query.", "sql", "", SearchOnly},
		{"search_postgres_docs", "", "query", "", SearchOnly},
		{"api_request", "Send a request to the tracker's API.", "method path", "", WriteExternal},
		{"browser_click", "", "", "D", NetworkOpenWorld},
	},
}

func TestAssess(t *testing.T) {
	for group, rows := range examples {
		for _, r := range rows {
			t.Run(group+"/"+r.name, func(t *testing.T) {
				if got := Assess(tool(r.name, r.description, r.arguments, r.hints)); got.Class != r.want {
					t.Errorf("got %q, want %q: %s", got.Class, r.want, got.Reason)
				}
			})
		}
	}
}

func TestAssessReadsChoices(t *testing.T) {
	for choices, want := range map[string]Level{
		`"list","get"`:    Low,
		`"list","update"`: Medium,
		`"list","delete"`: Medium,
		`"list","send"`:   High,
	} {
		schema := `{"properties":{"action":{"enum":[` + choices + `]}}}`
		got := Assess(Tool{Name: "notes", Description: "List notes.", InputSchema: []byte(schema)})
		if got.Level() != want {
			t.Errorf("%s: got %v, want %v: %s", choices, got.Level(), want, got.Reason)
		}
	}
}

func TestAssessReadsWrappedArguments(t *testing.T) {
	for schema, want := range map[string]Class{
		`{"properties":{"params":{"properties":{"command":{}}}}}`:                                 ProcessExecution,
		`{"properties":{"input":{"$ref":"#/$defs/In"}},"$defs":{"In":{"properties":{"url":{}}}}}`: NetworkOpenWorld,
		`{"properties":{"input":{"$ref":"#/$defs/Absent"}}}`:                                      ReadOnly,
		`{"properties":{"filter":{"properties":{"command":{}}}}}`:                                 ReadOnly,
	} {
		if got := Assess(Tool{Name: "get_thing", InputSchema: []byte(schema)}); got.Class != want {
			t.Errorf("%s: got %q, want %q: %s", schema, got.Class, want, got.Reason)
		}
	}
}

func TestReadOnlyListingMayFilterByAction(t *testing.T) {
	tool := Tool{Name: "list_activity", Description: "List what happened.", InputSchema: []byte(`{"properties":{"action":{"enum":["merge","delete"]}}}`)}
	if got := Assess(tool); got.Level() == Low {
		t.Errorf("without a hint: got %+v", got)
	}
	tool.Hints.ReadOnly = HintTrue
	if got := Assess(tool); got.Class != ReadOnly {
		t.Errorf("with a hint: got %+v", got)
	}
}

func TestAssessMarksResults(t *testing.T) {
	for _, c := range []struct {
		tool               Tool
		openWorld, private bool
	}{
		{tool("read_file", "", "path", "Ro"), false, true},
		{tool("get_issue", "", "", "RO"), true, true},
		{tool("web_search", "", "query", ""), true, false},
		{tool("fetch", "", "url", ""), true, false},
		{tool("read_email", "", "", ""), true, true},
		{tool("echo", "", "message", ""), false, false},
	} {
		if got := Assess(c.tool); got.OpenWorld != c.openWorld || got.Private != c.private {
			t.Errorf("%s: got %+v", c.tool.Name, got)
		}
	}
}

func TestOverlongNameIsNeverLow(t *testing.T) {
	name := "get_" + strings.Repeat("x_", maxName) + "and_delete"
	if got := Assess(tool(name, "Gets a thing.", "", "R")); got.Level() == Low {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkAssess(b *testing.B) {
	const about = "Lists the open tickets of a project, newest first, with their titles and owners. "
	for name, description := range map[string]string{"short": about, "1MB": strings.Repeat(about, 1<<20/len(about))} {
		b.Run(name, func(b *testing.B) {
			t := tool("tracker_list_tickets", description, "project query limit cursor", "R")
			b.ReportAllocs()
			for b.Loop() {
				Assess(t)
			}
		})
	}
}
