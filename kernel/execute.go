package kernel

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/adrepl/adrepl/session"
)

// abortDelay is the least time from a cell's start to its error reply. The rest
// of a Run All arrives meanwhile, and so is aborted too.
const abortDelay = 100 * time.Millisecond

func (k *kernel) execute(ctx context.Context, r *request) {
	q := executeRequest{StoreHistory: true, StopOnError: true}
	if !k.read(r, &q) {
		return
	}
	started := time.Now()
	stored := q.StoreHistory && !q.Silent
	input := session.Input{Text: q.Code, Aside: !stored}
	if stored {
		k.count++
		input.Name = fmt.Sprintf("In[%d]", k.count)
	}
	publish := func(kind string, content any) {
		if !q.Silent {
			k.publish(r, kind, content)
		}
	}
	publish("execute_input", executeInput{q.Code, k.count})
	out := newCellOutput(publish, k.count)
	result, fault, quit := k.evaluate(ctx, input, out.add)
	out.finish()
	if stored {
		k.history.add(cell{k.count, q.Code, result.Text})
	}

	if fault != nil {
		publish("error", fault)
		if q.StopOnError && !q.Silent {
			time.Sleep(abortDelay - time.Since(started))
			k.toAbort = len(k.queue)
		}
		k.reply(r, executeReply{outcome: failed(fault), Count: k.count})
		return
	}
	reply := executeReply{succeeded(), k.count, []payload{}, map[string]expression{}}
	if quit {
		reply.Payload = append(reply.Payload, payload{Source: "ask_exit"})
	}
	for _, name := range slices.Sorted(maps.Keys(q.UserExpressions)) {
		value, fault, _ := k.evaluate(ctx, session.Input{Text: q.UserExpressions[name], Aside: true}, func(session.Output) {})
		if fault != nil {
			reply.UserExpressions[name] = expression{outcome: failed(fault)}
		} else {
			reply.UserExpressions[name] = expression{succeeded(), &displayData{Data: bundleOf(value)}}
		}
	}
	k.reply(r, reply)
}

// evaluate runs an input, and shows each output but the error, which Jupyter wants once and last.
func (k *kernel) evaluate(ctx context.Context, input session.Input, show func(session.Output)) (result session.Output, fault *failure, quit bool) {
	var traceback []string
	err := k.session.Eval(ctx, input, func(out session.Output) {
		if out.Kind == session.Error {
			traceback = append(traceback, strings.Split(out.String(), "\n")...)
			return
		}
		if out.Kind == session.Result {
			result = out
		}
		show(out)
	})
	if err == nil || errors.Is(err, session.ErrQuit) {
		return result, nil, err != nil
	}
	fault = &failure{"Error", err.Error(), traceback}
	if errors.Is(err, context.Canceled) {
		fault.Name, fault.Value = "Interrupted", "interrupted"
	}
	if traceback == nil {
		fault.Traceback = []string{fault.Value}
	}
	return result, fault, false
}

// bundleOf has the text of an output and its best rich form. Jupyter would show only one, and store them all.
func bundleOf(out session.Output) bundle {
	b := bundle{"text/plain": out.String()}
	switch {
	case out.LaTeX != "":
		b["text/latex"] = out.LaTeX
	case out.HTML != "":
		b["text/html"] = out.HTML
	case out.SVG != "":
		b["image/svg+xml"] = out.SVG
	}
	return b
}
