package approval

import (
	"context"
	"time"
)

// MaxAway is the longest that a person can be away at a stretch.
const MaxAway = 90 * 24 * time.Hour

// SetAway has the calls that would ask who saved as drafts, for so long. Zero ends that.
func (s *Service) SetAway(ctx context.Context, who Person, lasts time.Duration) error {
	if lasts < 0 || lasts > MaxAway {
		return ErrBadAway
	}
	var until time.Time
	if lasts > 0 {
		until = s.now().Add(lasts)
	}
	return s.store.SetAway(ctx, who.Name, until)
}

// Away returns when who is back, or the zero time if they are not away.
func (s *Service) Away(ctx context.Context, who Person) (until time.Time, err error) {
	return s.store.Away(ctx, who.Name, s.now())
}
