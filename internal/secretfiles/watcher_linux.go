package secretfiles

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxWatches leaves most of a user's inotify watches to editors.
const maxWatches = 8192

// remoteSystems are the file systems whose changes inotify may miss.
var remoteSystems = []uint32{
	unix.NFS_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.V9FS_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC,
}

// A watcher is an inotify instance that is read on demand. fsnotify reads in a
// goroutine, so a result could be masked before an earlier change was known.
// A nil watcher watches nothing.
type watcher struct {
	fd      int
	paths   map[int][]string // links can give one file several
	watches map[string]int
	buffer  [4096]byte
}

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, paths: map[int][]string{}, watches: map[string]int{}}
}

// add reports whether changes to path will be reported.
func (w *watcher) add(path string, isDir bool) bool {
	var system unix.Statfs_t
	if w == nil || len(w.paths) >= maxWatches || unix.Statfs(path, &system) != nil || slices.Contains(remoteSystems, uint32(system.Type)) {
		return false
	}
	events := uint32(unix.IN_MODIFY | unix.IN_ATTRIB)
	if isDir {
		events = unix.IN_CREATE | unix.IN_MOVED_TO
	}
	watch, err := unix.InotifyAddWatch(w.fd, path, events|unix.IN_DELETE_SELF|unix.IN_MOVE_SELF)
	if err == nil && w.watches[path] != watch {
		w.remove(path)
		w.watches[path], w.paths[watch] = watch, append(w.paths[watch], path)
	}
	return err == nil
}

func (w *watcher) remove(path string) {
	if w == nil || w.watches[path] == 0 {
		return
	}
	watch := w.watches[path]
	delete(w.watches, path)
	if w.paths[watch] = slices.DeleteFunc(slices.Clone(w.paths[watch]), func(p string) bool { return p == path }); len(w.paths[watch]) == 0 {
		delete(w.paths, watch)
		_, _ = unix.InotifyRmWatch(w.fd, uint32(watch)) // it may have gone with its file
	}
}

// drain passes the events so far to t. It reports false if some were lost.
func (w *watcher) drain(t *tree) (whole bool) {
	const maxReads = 1024 // enough for a full queue, and an end if events never stop
	for reads := 0; w != nil; reads++ {
		// Every result asks this. An ordinary call would wake the runtime's monitor thread; see docs/performance.md.
		var waiting int32
		if _, _, errno := unix.RawSyscall(unix.SYS_IOCTL, uintptr(w.fd), unix.TIOCINQ, uintptr(unsafe.Pointer(&waiting))); errno == 0 && waiting == 0 {
			break
		}
		n, err := unix.Read(w.fd, w.buffer[:])
		if err != nil || reads == maxReads {
			return false
		}
		for events := w.buffer[:n]; len(events) >= unix.SizeofInotifyEvent; {
			watch, mask := int(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			name := string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00"))
			if events = events[end:]; mask&unix.IN_Q_OVERFLOW != 0 {
				return false
			}
			for _, path := range w.paths[watch] {
				if name == "" {
					t.touched(path)
				} else {
					t.created(path, name)
				}
			}
		}
	}
	return true
}

func (w *watcher) close() {
	if w != nil && w.fd >= 0 {
		_ = unix.Close(w.fd)
		w.fd = -1
	}
}
