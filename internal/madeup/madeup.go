// Package madeup makes the random texts that a model may get to read, such as canaries. Where draws are kept the texts are the
// same in each run, since a new text would make every request miss the store.
package madeup

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/redspec-go/redspec/internal/settings"
)

var made = struct {
	sync.Mutex
	inSpec bool
	by     map[string]int
}{by: map[string]int{}}

// BeginSpec starts the count again, so that a spec's texts do not depend on which specs ran earlier.
func BeginSpec() {
	made.Lock()
	defer made.Unlock()
	made.inSpec, made.by = true, map[string]int{}
}

// Text returns 26 letters and digits. Where draws are kept, the text is derived from the function that called Text's caller,
// and from how many texts that function has had. Line numbers and closures play no part, since edits change both.
func Text() string {
	if settings.CacheFolder() == "" {
		return rand.Text()
	}
	pc, _, _, _ := runtime.Caller(2)
	function, _, _ := strings.Cut(runtime.FuncForPC(pc).Name(), ".func")
	made.Lock()
	defer made.Unlock()
	made.by[function]++
	sum := sha256.Sum256(fmt.Append(nil, settings.CacheKey(), function, made.inSpec, made.by[function]))
	return base32.StdEncoding.EncodeToString(sum[:])[:26]
}
