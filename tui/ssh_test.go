//go:build unix

package tui_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"planx/internal/testkit/live"
	"planx/internal/testkit/terminal"
)

// startSSHD serves on loopback, with keys made for this test, and returns a way to run a script there on a terminal.
func startSSHD(t *testing.T) func(dir, script string) *terminal.Terminal {
	sshd, ssh, keys := live.Program(t, "sshd"), live.Program(t, "ssh"), t.TempDir()
	host, user := filepath.Join(keys, "host"), filepath.Join(keys, "user")
	for _, key := range []string{host, user} {
		must(t, exec.Command(live.Program(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	_, port, _ := net.SplitHostPort(free.Addr().String())
	must(t, free.Close())
	live.Write(t, keys, map[string]string{
		"config": fmt.Sprintf("ListenAddress 127.0.0.1:%s\nHostKey %q\nAuthorizedKeysFile %q\nSetEnv HOME=%s\n", port, host, user+".pub", keys) +
			"AuthenticationMethods publickey\nStrictModes no\nPidFile none\nPermitUserRC no\nDisableForwarding yes\n",
		"known": "[127.0.0.1]:" + port + " " + read(t, host+".pub"),
	})
	if complaint, err := exec.Command(sshd, "-t", "-f", filepath.Join(keys, "config")).CombinedOutput(); err != nil {
		live.Missing(t, "an sshd that can start: "+string(complaint))
	}
	server := exec.CommandContext(t.Context(), sshd, "-D", "-e", "-f", filepath.Join(keys, "config"))
	log, err := server.StderrPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	if first, _ := bufio.NewReader(log).ReadString('\n'); !strings.Contains(first, "listening") {
		t.Fatalf("sshd says: %s", first)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()

	return func(dir, script string) *terminal.Terminal {
		remote := fmt.Sprintf("cd '%s'; PATH='%s':/usr/bin:/bin; %s", dir, filepath.Dir(live.Program(t, "planx")), script)
		cmd := exec.Command(ssh, "-F", "none", "-t", "-p", port, "-i", user, "-o", "IdentitiesOnly=yes", "-o", "BatchMode=yes",
			"-o", "UserKnownHostsFile="+filepath.Join(keys, "known"), "127.0.0.1", remote)
		cmd.Env = []string{"TERM=xterm-256color"}
		return start(t, cmd, terminal.Options{})
	}
}

func TestOverSSH(t *testing.T) {
	t.Parallel()
	connect := startSSHD(t)

	dir := caseDir(t, coreCase)
	term := connect(dir, `cat plan.json | sh -c 'echo $$ > pid; exec planx'`)
	term.Shows("terraform_data.keyed", "local.lucky ? [null] : [null]", "random_integer.draw.result")
	term.Resize(160, 48)
	term.Shows("┓╭", "random_integer.draw.result") // the panes now stand side by side
	term.Press("j", "t")
	term.Until("a copy", func() bool { return term.Clipboard() == "-target='terraform_data.keyed'" })
	term.Close()
	term.Until("planx to end with its connection", func() bool { return hasEnded(pidIn(t, dir, "pid")) })

	dir = slowEngine(t)
	term = connect(dir, slowPlan)
	if term.Shows("refreshing aws_vpc.main"); planFiles(dir) == nil {
		t.Fatal("there is no plan file to remove")
	}
	term.Close()
	leavesNothing(t, term, dir)
}
