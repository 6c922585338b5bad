package store

import (
	"context"
	"errors"
	"time"
)

// QuestionState is how far a question has come. Expiry is not a state: read it from the time.
type QuestionState string

// A question leaves QuestionOpen once, and an approval leaves QuestionApproved once. The call that has taken an
// approval makes it QuestionRan or QuestionVoid.
const (
	QuestionOpen      QuestionState = "open"
	QuestionApproved  QuestionState = "approved"
	QuestionDeclined  QuestionState = "declined"
	QuestionUsed      QuestionState = "used"
	QuestionRan       QuestionState = "ran"
	QuestionVoid      QuestionState = "void"
	QuestionWithdrawn QuestionState = "withdrawn"
)

// keepExpired lets a caller that was slow to look learn what became of its question.
const keepExpired = time.Hour

var (
	// ErrNoSuchRow reports a question, grant or draft that is not there, or no longer in the state required.
	ErrNoSuchRow = errors.New("not found")
	// ErrOverLimit reports a principal with too many open questions or drafts.
	ErrOverLimit = errors.New("over the limit")
)

// Question is something that a person is asked. Body and Answer are opaque here.
type Question struct {
	ID, Principal, Session string
	// Subject is equal for identical calls.
	Subject string
	// Pins is the ID of the pins that the question concerns, if it does.
	Pins             string
	State            QuestionState
	Waiters          int
	Created, Expires time.Time
	// Attended is until when the process that asked counts as running.
	Attended time.Time
	// VoidReason says why the call did not run on a yes.
	VoidReason   string
	Answer, Body []byte
}

const selectQuestion = `SELECT id, subject, principal, session, pins, state, waiters, created, expires, attended, void_reason, answer, body FROM questions `

func scanQuestion(row scanner) (q Question, err error) {
	err = row.Scan(&q.ID, &q.Subject, &q.Principal, &q.Session, &q.Pins, &q.State, &q.Waiters, intoTime{&q.Created}, intoTime{&q.Expires},
		intoTime{&q.Attended}, &q.VoidReason, &q.Answer, &q.Body)
	return q, err
}

// Question reads one question.
func (s *Store) Question(ctx context.Context, id string) (Question, error) {
	return scanQuestion(queryRow(s.reader(ctx), selectQuestion+`WHERE id = $1`, storable(id)))
}

// OpenQuestionIDs lists the questions that can be answered at now, oldest first.
func (s *Store) OpenQuestionIDs(ctx context.Context, now time.Time) ([]string, error) {
	return column[string](s.reader(ctx), `SELECT id FROM questions WHERE state = 'open' AND expires > $1 ORDER BY created, id`, micros(now))
}

// OpenQuestions reads the questions that can be answered at now, oldest first.
func (s *Store) OpenQuestions(ctx context.Context, now time.Time) ([]Question, error) {
	return collect(s.reader(ctx), scanQuestion, selectQuestion+`WHERE state = 'open' AND expires > $1 ORDER BY created, id`, micros(now))
}

// AnsweredQuestions reads up to limit questions that have an answer and have not expired at now, the latest first.
func (s *Store) AnsweredQuestions(ctx context.Context, now time.Time, limit int) ([]Question, error) {
	return collect(s.reader(ctx), scanQuestion, selectQuestion+`WHERE answer IS NOT NULL AND expires > $1 ORDER BY expires DESC, id LIMIT $2`, micros(now), limit)
}

// JoinQuestion adds a waiter to a question on fresh's subject for which unfit gives no reason, or else inserts fresh,
// unless its principal has limit open questions. Unfit questions that nobody waits on become void.
func (s *Store) JoinQuestion(ctx context.Context, fresh Question, limit int, unfit func(Question) string) (Question, error) {
	if _, err := s.exec(ctx, `DELETE FROM questions WHERE expires < $1`, micros(fresh.Created.Add(-keepExpired))); err != nil {
		return Question{}, err
	}
	var joined Question
	err := s.transact(ctx, func(tx *txn) error {
		tx.lock("questions " + fresh.Principal)
		candidates, err := collect(tx, scanQuestion,
			selectQuestion+`WHERE subject = $1 AND expires > $2 ORDER BY state = 'open', created`, fresh.Subject, micros(fresh.Created))
		if err != nil {
			return err
		}
		for _, q := range candidates {
			if why := unfit(q); why != "" {
				tx.exec(`UPDATE questions SET state = 'void', subject = '', void_reason = $2 WHERE id = $1 AND subject <> '' AND waiters = 0`, q.ID, why)
			} else if tx.exec(`UPDATE questions SET waiters = waiters + 1, session = $2, attended = $3 WHERE id = $1 AND subject <> ''`,
				q.ID, fresh.Session, micros(fresh.Attended)) > 0 {
				joined, joined.Session, joined.Attended = q, fresh.Session, fresh.Attended
				return nil
			}
		}
		joined = fresh
		return tx.insertQuestion(fresh, limit)
	})
	return joined, err
}

func (t *txn) insertQuestion(q Question, limit int) error {
	err := checkRoom(t, limit, q.Body, `questions WHERE state = 'open' AND principal = $1 AND expires > $2`, q.Principal, micros(q.Created))
	if err == nil {
		t.exec(`INSERT INTO questions (id, subject, principal, session, pins, state, waiters, created, expires, attended, body)
			VALUES ($1, $2, $3, $4, $5, 'open', 1, $6, $7, $8, $9)`,
			q.ID, q.Subject, q.Principal, q.Session, q.Pins, micros(q.Created), micros(q.Expires), micros(q.Attended), q.Body)
	}
	return err
}

// MaxOpenBytes bounds the size of a principal's open questions together, though one may be larger by itself.
const MaxOpenBytes = 32 << 20

// checkRoom returns ErrOverLimit unless body fits beside the rows that from selects.
func checkRoom(tx *txn, limit int, body []byte, from string, args ...any) error {
	var rows, size int
	err := queryRow(tx, `SELECT count(*), coalesce(sum(length(body)), 0) FROM `+from, args...).Scan(&rows, &size)
	if err == nil && (rows >= limit || rows > 0 && size+len(body) > MaxOpenBytes) {
		return ErrOverLimit
	}
	return err
}

// Settlement is an answer with all that takes effect with it.
type Settlement struct {
	Question string
	State    QuestionState
	Answer   []byte
	// Expires is until when the answer can be collected.
	Time, Expires time.Time
	Grants        []Grant
	// Pins names pins to change through EditPins, if any.
	Pins     string
	EditPins func(*Pins) error
}

// SettleQuestion answers a question, or returns ErrNoSuchRow if it is no longer open.
func (s *Store) SettleQuestion(ctx context.Context, answer Settlement) error {
	return s.transact(ctx, func(tx *txn) error {
		if answer.Pins != "" {
			tx.lockPins(answer.Pins)
		}
		changed := tx.exec(`UPDATE questions SET state = $2, answer = $3, expires = $5 WHERE id = $1 AND state = 'open' AND expires > $4`,
			answer.Question, string(answer.State), answer.Answer, micros(answer.Time), micros(answer.Expires))
		if changed == 0 {
			return ErrNoSuchRow
		}
		if answer.Pins != "" {
			return tx.editPins(answer.Pins, answer.EditPins)
		}
		tx.putGrants(answer.Grants, answer.Time)
		return nil
	})
}

// UseQuestion spends an approval. Of all callers one succeeds, and the rest get ErrNoSuchRow.
func (s *Store) UseQuestion(ctx context.Context, id string) error {
	return changedRow(s.exec(ctx, `UPDATE questions SET state = 'used', subject = '' WHERE id = $1 AND state = 'approved'`, id))
}

// ConcludeQuestion records what came of a spent approval: its call runs, unless there is a reason why not.
func (s *Store) ConcludeQuestion(ctx context.Context, id, whyNot string) error {
	state := QuestionRan
	if whyNot != "" {
		state = QuestionVoid
	}
	_, err := s.exec(ctx, `UPDATE questions SET state = $2, void_reason = $3 WHERE id = $1 AND state IN ('used', 'ran')`, id, string(state), clip(whyNot))
	return err
}

// RenewQuestion makes a question that has no answer attended, and open at least until expires, even if it had expired.
func (s *Store) RenewQuestion(ctx context.Context, id string, attended, expires time.Time) error {
	_, err := s.exec(ctx, `UPDATE questions SET attended = $2, expires = CASE WHEN expires < $3 THEN $3 ELSE expires END
		WHERE id = $1 AND state = 'open'`,
		storable(id), micros(attended), micros(expires))
	return err
}

// CloseQuestion keeps further calls from joining a question.
func (s *Store) CloseQuestion(ctx context.Context, id string) error {
	_, err := s.exec(ctx, `UPDATE questions SET subject = '' WHERE id = $1 AND subject <> ''`, id)
	return err
}

// LeaveQuestion takes away a waiter. With withdraw, the last waiter takes the question and any unused approval with it.
func (s *Store) LeaveQuestion(ctx context.Context, id string, withdraw bool) error {
	return s.transact(ctx, func(tx *txn) error {
		tx.exec(`UPDATE questions SET waiters = waiters - 1 WHERE id = $1`, id)
		if withdraw {
			tx.exec(`UPDATE questions SET state = 'withdrawn', subject = ''
			WHERE id = $1 AND waiters = 0 AND state IN ('open', 'approved')`, id)
		}
		return nil
	})
}
