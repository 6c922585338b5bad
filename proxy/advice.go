package proxy

import (
	"errors"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/oauth"
	"github.com/mcpgate/mcpgate/proxy/internal/launch"
)

// advise picks the words for someone at this machine, or those for a team's
// people, who cannot run mcpgate's commands.
func (s *settings) advise(owner, member string) string {
	if s.team {
		return member
	}
	return owner
}

// errLoginNeeded stands in, for a team, for errors that name `mcpgate login`.
var errLoginNeeded = errors.New("its login is missing or could not be renewed, which whoever runs mcpgate can fix")

// shownFailure is a server's failure as its callers are told of it.
func (s *settings) shownFailure(err error) error {
	if s.team && oauth.IsLoginFailure(err) {
		return errLoginNeeded
	}
	if exit, ended := errors.AsType[*launch.ExitError](err); s.team && ended {
		return &launch.ExitError{State: exit.State} // its last output may be about anybody's call
	}
	return err
}

// forTeam rewords advice that names commands, which a team's people cannot run.
func (s *settings) forTeam(no *refusal) *refusal {
	if !s.team {
		return no
	}
	where := "by whoever runs mcpgate"
	if s.consoleURL() != "" {
		where = "by a person at " + s.consoleURL()
	}
	reworded := *no
	switch {
	case no.stillOpen:
		reworded.next = "Do not work around it. It can still be approved " + where + "; exactly the same call will then run."
	case no.byClient:
		reworded.next = "Do not work around it; ask the user how to go on. If no prompt was shown, whoever runs mcpgate can set approval.via to [console]."
	case no.status == gate.Pending:
		reworded.next = "Unless the client shows a prompt, it is answered " + where + "; tell the user. Then make exactly the same call again to collect the answer."
	case no.status == gate.Drafted:
		reworded.next = "Do not make the call again. It is released or discarded " + where + "."
	case no.status == gate.Quarantined:
		reworded.next = "Tell the user that whoever runs mcpgate has to review the change."
	}
	return &reworded
}

func (s *settings) howToEnrol() string {
	switch {
	case s.consoleURL() != "":
		return "Ask the user to add one under Security at " + s.consoleURL() + ", then make the call again."
	case s.team:
		return "Tell the user that this needs the console, for which the config must have oidc.client_id."
	}
	return "Ask the user to run `mcpgate enroll`, then make the call again."
}
