//go:build unix

package provider_test

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"planx/eval/provider"
	"planx/internal/testkit/testprovider"
)

// ended counts a zombie as ended: in a container, nothing may reap it.
func ended(id int) bool {
	if stat, err := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat"); err == nil {
		return bytes.Contains(stat, []byte(") Z "))
	}
	return exec.Command("/bin/sh", "-c", "kill -0 "+strconv.Itoa(id)).Run() != nil
}

func TestCloseEndsABusyProviderAndItsChildren(t *testing.T) {
	log := testprovider.NewLog(t)
	_, pool := open(t, installed(t))
	v, err := misbehave(t.Context(), pool, "spawn")
	if err != nil {
		t.Fatal(err)
	}
	child, _ := strconv.Atoi(v.AsString())
	if ended(child) {
		t.Fatal("the provider's child is not running")
	}
	done := make(chan error)
	go func() { _, err := misbehave(t.Context(), pool, "hang"); done <- err }()
	eventually(t, "the call arrives", func() bool { return len(log.Processes("misbehave")) == 2 })
	pool.Close()
	wantUnavailable(t, <-done, "no result")
	if !ended(log.Processes("start")[0]) {
		t.Error("the provider outlived Close")
	}
	eventually(t, "the child ends", func() bool { return ended(child) })
	_, err = misbehave(t.Context(), pool, "shout")
	wantUnavailable(t, err, "no result")
}

// The test runs itself again as the planx that is killed.
func TestKilledParentLeavesNothingAndProviderOutputIsNotShown(t *testing.T) {
	if dir := os.Getenv("PLANX_TEST_ROOT"); dir != "" {
		_, pool := open(t, provider.Options{Dir: dir, Start: true})
		for _, how := range []string{"shout", "crash", "hang"} {
			_, _ = misbehave(t.Context(), pool, how)
		}
		return
	}
	log, o := testprovider.NewLog(t), installed(t)
	temporary, err := os.MkdirTemp("", "") // short enough for the path of a socket
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "PLANX_TEST_ROOT="+o.Dir, "TMPDIR="+temporary)
	parent.Stdout, parent.Stderr = &output, &output
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the provider hangs", func() bool { return len(log.Processes("misbehave")) == 3 })
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()
	for _, id := range log.Processes("start") {
		eventually(t, "the provider ends", func() bool { return ended(id) })
	}
	if err := os.Remove(temporary); err != nil {
		t.Errorf("files were left behind: %v", err)
	}
	if output.Len() > 0 {
		t.Errorf("the provider's output got through:\n%s", &output)
	}
}

func TestProgramThatIsNoProvider(t *testing.T) {
	o := installed(t)
	program := testprovider.Program(providersDir(o.Dir), "six")
	if err := os.Remove(program); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho hello\nsleep 600\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	_, pool := open(t, o)
	_, err := misbehave(t.Context(), pool, "shout")
	wantUnavailable(t, err, "did not answer as a provider does")
}
