package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
)

// maxEvent is the most that is read of one event.
const maxEvent = 16 << 20

// ErrTooLarge marks an event that is past the limit.
var ErrTooLarge = errors.New("an event is larger than the limit of 16 MiB")

// event is one part of a stream that is being written.
type event struct {
	name, data string
	failed     bool
}

// typed is an event whose name is also the type in its data.
func typed(name string, data object) event {
	data["type"] = name
	return event{name: name, data: data.String()}
}

// framing is how a stream sets events apart.
type framing struct {
	mediaType string
	read      func(s *Stream) (data string, err error) // also adds the event's bytes to s.raw
	write     func(e event, first bool) string
	end       string
}

var serverSent = &framing{mediaType: "text/event-stream", read: readServerSent, write: func(e event, _ bool) string {
	if e.name == "" {
		return "data: " + e.data + "\n\n"
	}
	return "event: " + e.name + "\ndata: " + e.data + "\n\n"
}}

func (r *Request) framed() *framing { return cmp.Or(r.framing, r.Format.framing, serverSent) }

// Stream is a streamed response, taken one event at a time.
type Stream struct {
	format  *Format
	framing *framing
	source  *bufio.Reader
	raw     []byte
	afterCR bool
}

// Streams reports whether a response to the request is a stream.
func (r *Request) Streams(resp *http.Response) bool {
	kind, own := mediaType(resp.Header), r.framed().mediaType
	if kind == "application/json" { // a server may not stream even if asked to
		return resp.StatusCode/100 == 2 && r.Stream && own == kind
	}
	return resp.StatusCode/100 == 2 && (r.Stream || kind == own || kind == serverSent.mediaType)
}

// Events returns the stream in the body of a response with that header.
func (r *Request) Events(header http.Header, body io.Reader) *Stream {
	framing := r.framed()
	if kind := mediaType(header); kind == serverSent.mediaType && kind != framing.mediaType {
		framing = serverSent
	}
	return &Stream{format: r.Format, framing: framing, source: bufio.NewReader(body)}
}

func mediaType(header http.Header) string {
	kind, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(kind))
}

// Next returns the next event's bytes, which last until the next call, and the event's data for [Reader.Take]. Both may come
// with an error: some clients act on an event that the end of the stream cuts short.
func (s *Stream) Next() (raw []byte, data string, err error) {
	s.raw = s.raw[:0]
	if data, err = s.framing.read(s); err != nil && !errors.Is(err, io.EOF) {
		return nil, "", err
	}
	return s.raw, data, err
}

// Abort returns the bytes that end the stream with an error. first is whether the client has had no event yet.
func (s *Stream) Abort(failure *Failure, first bool) string {
	e := s.format.failure(failure)
	e.failed = true
	return s.framing.write(e, first) + s.framing.end
}

// through adds bytes to s.raw, up to and with the first that is in stops.
func (s *Stream) through(stops string) error {
	for {
		if _, err := s.source.Peek(1); err != nil {
			return err
		}
		chunk, _ := s.source.Peek(s.source.Buffered())
		at := bytes.IndexAny(chunk, stops)
		if at >= 0 {
			chunk = chunk[:at+1]
		}
		s.raw = append(s.raw, chunk...)
		_, _ = s.source.Discard(len(chunk)) // the bytes are buffered, so Discard cannot fail
		if len(s.raw) > maxEvent {
			return ErrTooLarge
		} else if at >= 0 {
			return nil
		}
	}
}

// readServerSent reads up to a blank line. Bare JSON counts as an event's data, since that is how Gemini sends an error.
func readServerSent(s *Stream) (string, error) {
	var data []byte
	for {
		start := len(s.raw)
		err := s.through("\r\n")
		line := s.raw[start:]
		if s.afterCR && string(line) == "\n" {
			s.afterCR = false
			continue
		}
		s.afterCR = bytes.HasSuffix(line, []byte("\r"))
		line = bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), []byte("\ufeff"))
		if value, isData := bytes.CutPrefix(line, []byte("data:")); isData {
			data = append(append(data, value...), '\n')
		}
		if err == nil && len(line) > 0 {
			continue
		}
		// A client that splits at CRLF CRLF needs the last byte too, which has nearly always arrived.
		if next, _ := s.source.Peek(min(1, s.source.Buffered())); s.afterCR && string(next) == "\n" {
			s.afterCR, err = false, s.through("\n")
		}
		if bare := bytes.TrimSpace(s.raw); data == nil && bytes.HasPrefix(bare, []byte("{")) {
			data = bare
		}
		return string(data), err
	}
}

// readValue reads up to the end of the next JSON object, whether objects stand in lines or in an array.
func readValue(s *Stream) (string, error) {
	if err := s.through("{"); err != nil {
		return "", err
	}
	start := len(s.raw) - 1
	for depth, quoted := 1, false; depth > 0; {
		stops := `{}"`
		if quoted {
			stops = `"\`
		}
		if err := s.through(stops); err != nil {
			return string(s.raw[start:]), err
		}
		switch s.raw[len(s.raw)-1] {
		case '{':
			depth++
		case '}':
			depth--
		case '"':
			quoted = !quoted
		default:
			if escaped, err := s.source.ReadByte(); err == nil { // after an error, the next read fails too
				s.raw = append(s.raw, escaped)
			}
		}
	}
	data := string(s.raw[start:])
	if s.framing.end != "" {
		return data, nil
	}
	if next, _ := s.source.Peek(1); string(next) == "\n" || string(next) == "\r" { // a client of JSON lines waits for the end of the line
		return data, s.through("\n")
	}
	return data, nil
}
