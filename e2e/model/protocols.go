package model

import (
	"encoding/json"
	"fmt"
)

func (c Call) orShell(tool string, input object) (string, string) {
	if c.Tool == "" {
		return tool, text(input)
	}
	return c.Tool, text(c.Input)
}

func messages(send func(object), id string, calls []Call) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	send(object{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "m", "content": []any{}, "usage": usage}})
	block := func(index int, start, delta object) {
		send(object{"type": "content_block_start", "index": index, "content_block": start})
		send(object{"type": "content_block_delta", "index": index, "delta": delta})
		send(object{"type": "content_block_stop", "index": index})
	}
	reason := "tool_use"
	for i, call := range calls {
		tool, input := call.orShell("Bash", object{"command": call.Command})
		block(i, object{"type": "tool_use", "id": fmt.Sprintf("toolu_%s_%d", id, i), "name": tool, "input": object{}}, object{"type": "input_json_delta", "partial_json": input})
	}
	if len(calls) == 0 {
		reason = "end_turn"
		block(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "All done."})
	}
	send(object{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage})
	send(object{"type": "message_stop"})
}

func (m *Model) responses(send func(object), id string, calls []Call) {
	send(object{"type": "response.created", "response": object{"id": "r" + id}})
	for i, call := range calls {
		arguments := object{"cmd": call.Command, "sandbox_permissions": "require_escalated", "justification": "a test"}
		if m.Sandboxed {
			arguments = object{"cmd": call.Command}
		}
		tool, input := call.orShell("exec_command", arguments)
		item := object{"type": "function_call", "call_id": fmt.Sprintf("c%s_%d", id, i), "name": tool, "arguments": input}
		if patch, raw := call.Input.(string); raw {
			item = object{"type": "custom_tool_call", "call_id": item["call_id"], "name": tool, "input": patch}
		}
		send(object{"type": "response.output_item.done", "item": item})
	}
	if len(calls) == 0 {
		content := []object{{"type": "output_text", "text": "All done."}}
		send(object{"type": "response.output_item.done", "item": object{"type": "message", "role": "assistant", "id": "m" + id, "content": content}})
	}
	send(object{"type": "response.completed", "response": object{"id": "r" + id}})
}

func completions(send func(object), id string, calls []Call, shell string) {
	delta, reason := object{"role": "assistant", "content": "All done."}, "stop"
	var toolCalls []object
	for i, call := range calls {
		tool, input := call.orShell(shell, object{"command": call.Command, "description": "a test"})
		toolCalls = append(toolCalls, object{"index": i, "id": fmt.Sprintf("call_%s_%d", id, i), "type": "function", "function": object{"name": tool, "arguments": input}})
		delta, reason = object{"role": "assistant", "tool_calls": toolCalls}, "tool_calls"
	}
	for _, choice := range []object{{"index": 0, "delta": delta}, {"index": 0, "delta": object{}, "finish_reason": reason}} {
		send(object{
			"id": "c" + id, "object": "chat.completion.chunk", "created": 1, "model": "mock", "choices": []object{choice},
			"usage": object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
		})
	}
}

func generateContent(send func(object), calls []Call) {
	var parts []object
	for _, call := range calls {
		tool, input := call.orShell("run_shell_command", object{"command": call.Command})
		parts = append(parts, object{"functionCall": object{"name": tool, "args": json.RawMessage(input)}})
	}
	if len(calls) == 0 {
		parts = []object{{"text": "All done."}}
	}
	send(object{"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}}})
}
