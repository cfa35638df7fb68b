package schema_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// A limit on the size of files fails writes as a full disk does. It holds for
// a whole process, so the test runs itself again.
func TestFullDiskLeavesNothingInTheCache(t *testing.T) {
	if os.Getenv("PLANX_TEST_FULL_DISK") == "" {
		again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "PLANX_TEST_FULL_DISK=1")
		if out, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual) }()
	o := newOrigin(t)
	o.wantThing(t, 1)
	if files := must(os.ReadDir(o.cache.Dir)); len(files) > 0 {
		t.Errorf("the cache holds %v", files)
	}
}
