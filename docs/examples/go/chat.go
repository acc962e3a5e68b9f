// Package chat is a small client of `codex app-server`. It starts the `codex` on PATH, and knows nothing of codex-tape.
package chat

import (
	"encoding/json"
	"errors"
	"os/exec"
)

type object = map[string]any

type frame struct {
	ID     int
	Method string
	Error  *struct{ Message string }
	Result struct{ Thread struct{ ID string } }
	Params struct {
		Delta string
		Turn  struct{ Error *struct{ Message string } }
	}
}

// Ask runs one turn and returns what the agent said.
func Ask(prompt string) (answer string, err error) {
	server := exec.Command("codex", "app-server")
	stdin, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		return "", err
	}
	defer server.Wait()
	defer stdin.Close()

	encoder, decoder := json.NewEncoder(stdin), json.NewDecoder(stdout)
	request := func(id int, method string, params object) error {
		return encoder.Encode(object{"id": id, "method": method, "params": params})
	}

	err = request(1, "initialize", object{"clientInfo": object{"name": "example", "version": "1.0.0"}})
	for err == nil {
		var next frame
		switch err = decoder.Decode(&next); {
		case next.Error != nil:
			err = errors.New(next.Error.Message)
		case next.Params.Turn.Error != nil:
			err = errors.New(next.Params.Turn.Error.Message)
		case next.ID == 1:
			err = request(2, "thread/start", object{})
		case next.ID == 2:
			input := []object{{"type": "text", "text": prompt}}
			err = request(3, "turn/start", object{"threadId": next.Result.Thread.ID, "input": input})
		case next.Method == "item/agentMessage/delta":
			answer += next.Params.Delta
		case next.Method == "turn/completed":
			return answer, nil
		}
	}
	return "", err
}
