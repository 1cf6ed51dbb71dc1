package kernel

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/adrepl/adrepl/internal/cells"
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
	out := cells.NewOutput(publish, k.count)
	out.CannotRedraw = !r.inNotebook
	result, fault, quit := cells.Evaluate(ctx, k.session, input, out.Add)
	out.Finish()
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
		value, fault, _ := cells.Evaluate(ctx, k.session, session.Input{Text: q.UserExpressions[name], Aside: true}, func(session.Output) {})
		if fault != nil {
			reply.UserExpressions[name] = expression{outcome: failed(fault)}
		} else {
			reply.UserExpressions[name] = expression{succeeded(), &displayData{Data: cells.BundleOf(value)}}
		}
	}
	k.reply(r, reply)
}
