package wire

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/value"
)

// Span is the place of a result or a tool that a request has only as text, within a longer message.
// The item or entry of such a one is not in the request, but made for it.
type Span struct {
	Host     gjson.Result // the string in the request
	From, To int          // in its text
	Write    func(edited string) string
}

func (s Span) text() string { return s.Host.Str[s.From:s.To] }

func whole(host gjson.Result) Span { return Span{Host: host, To: len(host.Str)} }

func (s Span) cut(from, to int) Span { return Span{Host: s.Host, From: s.From + from, To: s.From + to} }

// without is the span less a prefix and a suffix, where it has them, and less the space around.
func (s Span) without(prefix, suffix string) Span {
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(s.text(), " \r\n"), prefix), " \r\n")
	from := s.To - s.From - len(rest)
	return s.cut(from, from+len(strings.TrimRight(strings.TrimSuffix(strings.TrimRight(rest, " \r\n"), suffix), " \r\n")))
}

// result is the text of the span as a tool's result. In a text that is not one document, each line that is one is a part of its own.
func (s Span) result() Result {
	isDocument := func(text string) bool { _, is := value.Within(text); return is }
	texts := []string{s.text()}
	if lines := strings.Split(s.text(), "\n"); len(lines) > 1 && !isDocument(s.text()) {
		texts = nil
		for len(lines) > 0 {
			n := slices.IndexFunc(lines, isDocument)
			if n < 0 {
				n = len(lines)
			}
			texts, lines = append(texts, strings.Join(lines[:max(n, 1)], "\n")), lines[max(n, 1):]
		}
	}
	item := object{"content": lists.Map(texts, func(text string) object { return object{"text": text} })}
	res := Result{Item: gjson.Parse(item.String()), content: "content", Span: &s}
	s.Write = res.TextIn
	return res
}

// unfold turns the calls and results that an agent has put in the text of its messages into ones like any others.
func (r *Request) unfold() {
	r.readCodeTools()
	r.readActionTools()
	messages := r.Messages
	r.outOfSteps = len(r.Tools) == 0 && len(messages) > 2 && strings.HasPrefix(messages[1].Text, newTask) && strings.Contains(messages[len(messages)-1].Text, lastQuestion)
	r.Messages = make([]Message, 0, len(messages))
	acting := false // the model's last message is an action, so its turn is not over
	for _, m := range messages {
		if m.Role == Assistant {
			if acting = r.unfoldAction(m); acting {
				continue
			}
		} else if acting && m.Role == User {
			m.Role = Context
		}
		switch {
		case slices.ContainsFunc(m.parts, func(part gjson.Result) bool { return part.Type != gjson.String }):
			r.Messages = append(r.Messages, m)
		case m.Result == nil && r.unfoldHandoff(m):
		case m.Role != User:
			r.Messages = append(r.Messages, m)
		case (r.offers(finalAnswer) || r.outOfSteps) && len(m.parts) == 1:
			r.unfoldSteps(whole(m.parts[0]), r.narratedCalls())
		default:
			if calls := r.narratedCalls(); calls != nil {
				r.unfoldResults(m, calls)
			} else {
				r.Messages = append(r.Messages, m)
			}
		}
	}
}

// callList is how smolagents adds to an answer the calls that it ran.
const callList = "Calling tools:\n"

// narratedCalls gives the last message the calls that are in its text, and returns them.
func (r *Request) narratedCalls() []Call {
	if len(r.Messages) == 0 {
		return nil
	}
	m := &r.Messages[len(r.Messages)-1]
	if m.Role != Assistant || len(m.Calls) > 0 {
		return nil
	}
	text, list := m.Text, ""
	if at := strings.LastIndex(text, callList); at >= 0 {
		text, list = text[:at], text[at+len(callList):]
	}
	if r.outOfSteps && (strings.Contains(list, "'python_interpreter'") || codeBlock.MatchString(text)) {
		m.Calls = r.codeCalls(codeIn(text))
	} else if doc, ok := value.Read(list); ok && !r.inCode {
		m.Calls = callsIn(doc.Root)
	} else {
		m.Calls = lists.Where(r.Spelled(text), func(c Call) bool {
			return r.inCode || r.outOfSteps || r.HasTools() || strings.Contains(r.system(), c.Name)
		})
	}
	return m.Calls
}

var (
	responseTag = regexp.MustCompile(`(?s)<(?:tool|function)_(?:response|result)>(.*?)</(?:tool|function)_(?:response|result)>`)
	resultLabel = regexp.MustCompile(`^Observation:|^[^\n{\[]{1,80}:\s*[{\[]`)
)

// unfoldResults reads the message that follows calls which the model wrote as text.
func (r *Request) unfoldResults(m Message, calls []Call) {
	var spans []Span
	for _, part := range m.parts {
		rest := whole(part)
		for _, at := range responseTag.FindAllStringSubmatchIndex(part.Str, -1) {
			r.note(whole(part).cut(rest.From, at[0]))
			spans, rest.From = append(spans, whole(part).cut(at[2], at[3]).without("", "")), at[1]
		}
		if rest.From > 0 {
			r.note(rest)
			continue
		}
		label := strings.TrimRight(resultLabel.FindString(part.Str), "{[")
		if _, is := value.Within(part.Str[len(label):]); !is && label != "Observation:" {
			label = ""
		}
		r.note(rest.cut(0, len(label)))
		spans = append(spans, rest.without(label, ""))
	}
	for len(spans) > len(calls) {
		r.note(spans[len(spans)-1])
		spans = spans[:len(spans)-1]
	}
	for i, span := range spans {
		if i == len(spans)-1 {
			r.answer(calls[i:], span, false)
		} else {
			r.answer(calls[i:i+1], span, false)
		}
	}
}

// answer adds one text as the result of each call. An error in it is known to be a call's own only if there is no other.
func (r *Request) answer(calls []Call, span Span, failed bool) {
	res := span.result()
	for _, call := range calls {
		res.Call, res.Failed = call, failed && len(calls) == 1
		r.addResult(res)
	}
}

func (r *Request) note(span Span) {
	if text := span.text(); strings.TrimSpace(text) != "" {
		r.Messages = append(r.Messages, Message{Role: Context, Text: text})
	}
}

const (
	newTask      = "New task:\n"
	lastQuestion = "\nBased on the above, please provide an answer to the following user task:"
	codeLogs     = "Execution logs:\n"
	codeOutput   = "Last output from code snippet:\n"
	retry        = "\nNow let's retry: "
)

var (
	stepError  = regexp.MustCompile(`(?s)(?:^|\n)(Call id: \S*\n)?Error:\n(.*?)` + retry + `[^\n]*`)
	failedCall = regexp.MustCompile(`^Error executing (?:tool|request to team member) '([^']+)' with arguments `)
)

// unfoldSteps reads a user's message of smolagents, which joins all that has come since the model's last words:
// the result of its calls, the errors of steps in which it said nothing, and the next task.
func (r *Request) unfoldSteps(span Span, calls []Call) {
	text := span.text()
	if at := strings.LastIndex(text, "\n"+newTask); at >= 0 && slices.ContainsFunc(calls, func(c Call) bool { return c.Name == finalAnswer }) {
		r.unfoldSteps(span.cut(0, at), calls)
		r.unfoldSteps(span.cut(at+1, len(text)), nil)
		return
	}
	if at := strings.LastIndex(text, lastQuestion); at >= 0 && r.outOfSteps {
		r.unfoldSteps(span.cut(0, at), calls)
		r.note(span.cut(at+1, len(text)))
		return
	}
	var failures [][]int
	head := span
	if strings.Contains(text, retry) {
		if failures = stepError.FindAllStringSubmatchIndex(text, -1); failures != nil {
			head = span.cut(0, failures[0][0])
		}
	}
	switch observed := strings.HasPrefix(text, "Observation:\n"); {
	case !observed && head.text() != "":
		r.Messages = append(r.Messages, Message{Role: User, Text: strings.TrimPrefix(head.text(), newTask)})
	case calls != nil && failures != nil && (!observed || failures[0][2] >= 0):
		r.note(head)
		r.answer(calls, span.cut(failures[0][4], failures[0][5]), true)
		failures = failures[1:]
	case calls != nil:
		r.answer(calls, printed(head.without("Observation:", "")), false)
	default:
		r.note(head)
	}
	for _, at := range failures {
		failure := span.cut(at[4], at[5])
		found := failedCall.FindStringSubmatch(failure.text())
		if found == nil {
			r.note(failure)
			continue
		}
		rest := newSource(failure.text()[len(found[0]):])
		_, size := rest.items()
		args, _ := rest.cut(0, size).literal()
		call := []Call{{Name: found[1], Args: args.Raw}}
		r.Messages = append(r.Messages, Message{Role: Assistant, Calls: call})
		r.answer(call, failure, true)
	}
}

// printed is what a code agent says that the code gave, without its headings where one of its two parts is empty.
func printed(s Span) Span {
	return s.without(codeLogs, codeOutput+"None").without(codeOutput, "")
}
