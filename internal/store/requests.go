package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"time"
)

// BeginRequest is true once for a key until expires, whichever process asks. Only the key's digest is kept.
func (s *Store) BeginRequest(ctx context.Context, key string, expires time.Time) (bool, error) {
	if _, err := s.exec(ctx, `DELETE FROM requests WHERE expires < $1`, micros(time.Now())); err != nil {
		return false, err
	}
	added, err := s.exec(ctx, `INSERT INTO requests VALUES ($1, $2, 0, NULL) ON CONFLICT DO NOTHING`, textDigest(key), micros(expires))
	return added == 1, err
}

// FinishRequest keeps the reply to a request that was begun. That may hold a tool's result, so it is encrypted under key.
func (s *Store) FinishRequest(ctx context.Context, key string, status int, reply []byte) error {
	box, err := replyCipher(key)
	if err == nil {
		_, err = s.exec(ctx, `UPDATE requests SET status = $1, reply = $2 WHERE digest = $3`, status, box.Seal(nil, nil, reply, nil), textDigest(key))
	}
	return err
}

// Reply returns what FinishRequest kept. The status is 0 until then.
func (s *Store) Reply(ctx context.Context, key string) (status int, reply []byte, err error) {
	err = queryRow(s.reader(ctx), `SELECT status, reply FROM requests WHERE digest = $1`, textDigest(key)).Scan(&status, &reply)
	if err != nil || status == 0 {
		return 0, nil, err
	}
	box, err := replyCipher(key)
	if err == nil {
		reply, err = box.Open(nil, nil, reply, nil)
	}
	return status, reply, err
}

func replyCipher(key string) (cipher.AEAD, error) {
	block, err := aes.NewCipher(textDigest("reply " + key))
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
