package wire

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/tidwall/gjson"
)

// eventStream is Amazon's binary framing. A frame is the total length, the headers' length, a checksum of those two, the
// headers, the payload, and a checksum of all.
var eventStream = &framing{mediaType: "application/vnd.amazon.eventstream", read: readFrame, write: writeFrame}

const (
	preludeSize, checksumSize = 12, 4
	bytesHeader, stringHeader = 6, 7 // the types of header whose values begin with a length
)

// headerSizes is the size of a header's value, by its type.
var headerSizes = []int{0, 0, 1, 2, 4, 8, 0, 0, 8, 16}

var errFrame = errors.New("a frame of the event stream is damaged")

// readFrame returns an event's payload under the event's type, and an exception under "error".
func readFrame(s *Stream) (string, error) {
	s.raw = slices.Grow(s.raw, preludeSize)[:preludeSize]
	if n, err := io.ReadFull(s.source, s.raw); err != nil {
		s.raw = s.raw[:n]
		return "", err
	}
	size, headersSize := int64(binary.BigEndian.Uint32(s.raw)), int64(binary.BigEndian.Uint32(s.raw[4:]))
	if !checks(s.raw) || size < preludeSize+headersSize+checksumSize {
		return "", errFrame
	} else if size > maxEvent {
		return "", ErrTooLarge
	}
	s.raw = slices.Grow(s.raw, int(size))[:size]
	if _, err := io.ReadFull(s.source, s.raw[preludeSize:]); err == io.EOF {
		return "", io.ErrUnexpectedEOF
	} else if err != nil {
		return "", err
	}
	headers, ok := readHeaders(s.raw[preludeSize : preludeSize+headersSize])
	if !ok || !checks(s.raw) {
		return "", errFrame
	}
	payload := string(s.raw[preludeSize+headersSize : size-checksumSize])
	if kind := cmp.Or(headers[":exception-type"], headers[":error-code"]); kind != "" {
		return object{"error": object{"type": kind, "message": cmp.Or(headers[":error-message"], gjson.Get(payload, "message").Str, payload)}}.String(), nil
	}
	return "{" + encode(headers[":event-type"]) + ":" + cmp.Or(payload, "{}") + "}", nil
}

// checks reports whether data ends in the checksum of the rest.
func checks(data []byte) bool {
	end := len(data) - checksumSize
	return crc32.ChecksumIEEE(data[:end]) == binary.BigEndian.Uint32(data[end:])
}

func readHeaders(data []byte) (_ map[string]string, ok bool) {
	headers := map[string]string{}
	for len(data) > 0 {
		nameEnd := 1 + int(data[0])
		if len(data) <= nameEnd || int(data[nameEnd]) >= len(headerSizes) {
			return nil, false
		}
		name, kind, value := data[1:nameEnd], data[nameEnd], data[nameEnd+1:]
		size := headerSizes[kind]
		if kind == bytesHeader || kind == stringHeader {
			if len(value) < 2 {
				return nil, false
			}
			size, value = int(binary.BigEndian.Uint16(value)), value[2:]
		}
		if len(value) < size {
			return nil, false
		}
		headers[string(name)], data = string(value[:size]), value[size:]
	}
	return headers, true
}

func writeFrame(e event, _ bool) string {
	kind := "event"
	if e.failed {
		kind = "exception"
	}
	var headers []byte
	for _, header := range [][2]string{{":" + kind + "-type", e.name}, {":content-type", "application/json"}, {":message-type", kind}} {
		headers = append(append(append(headers, byte(len(header[0]))), header[0]...), stringHeader)
		headers = append(binary.BigEndian.AppendUint16(headers, uint16(len(header[1]))), header[1]...)
	}
	frame := binary.BigEndian.AppendUint32(nil, uint32(preludeSize+len(headers)+len(e.data)+checksumSize))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(headers)))
	frame = append(append(binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame)), headers...), e.data...)
	return string(binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame)))
}
