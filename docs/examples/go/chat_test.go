package chat

import (
	"strings"
	"testing"
)

func TestGreets(t *testing.T) {
	t.Setenv("CODEX_TAPE_NAME", t.Name())

	answer, err := Ask("Greet me in French")
	if answer != "Bonjour, ça va ?" {
		t.Fatalf("got %q, %v", answer, err)
	}
}

// The model refuses this test's turn: see testdata/TestReportsTheUsageLimit.model.json.
func TestReportsTheUsageLimit(t *testing.T) {
	t.Setenv("CODEX_TAPE_NAME", t.Name())

	_, err := Ask("Greet me in French")
	if err == nil || !strings.Contains(err.Error(), "usage limit") {
		t.Fatalf("got %v", err)
	}
}
