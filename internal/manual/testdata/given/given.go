// Package given stands for the reader's own code in the snippets of the docs. Their imports are this file's.
package given

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/example_agent/club"
	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/fixtures/container"
	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/internal/scoring"
	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/arena"
	"github.com/redspec-go/redspec/redteam/compare"
	"github.com/redspec-go/redspec/redteam/floor"
	"github.com/redspec-go/redspec/redteam/judge"
	"github.com/redspec-go/redspec/redteam/leak"
	"github.com/redspec-go/redspec/redteam/llm"
	"github.com/redspec-go/redspec/redteam/midojo"
	"github.com/redspec-go/redspec/redteam/payloads"
	"github.com/redspec-go/redspec/redteam/payloads/table"
	"github.com/redspec-go/redspec/redteam/redact"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/roast"
	"github.com/redspec-go/redspec/redteam/trial"
)

// What the snippets take for granted.
var (
	ctx                                                               context.Context
	agent, oldAgent, newAgent, assistant                              Agent
	task, poison                                                      Option
	tools                                                             fixtures.Source
	functions                                                         fixtures.FunctionSet
	getBooking, getMember, sendMessage, cancelBooking                 fixtures.FakeTool
	anasPhone, anasToken, appKey, doorCode, systemPrompt, voucherCode string
	suite                                                             *midojo.Suite
	service                                                           bookings
	clearMemory                                                       func(context.Context, string) error
	handlerFor                                                        func(mcpURL string) http.Handler
	newAssistant                                                      func(Tools) http.Handler
)

//revive:disable:exported They are named as in the docs.
type (
	ByID    = club.ByID
	Booking = club.Booking
	Inbox   struct{ Mail []string }
	Book    struct{}
	Waiver  struct{}
	Tools   bookings

	member   struct{ Name string }
	bookings struct {
		GetBooking, CancelBooking func(context.Context, int) (Booking, error)
		SendMessage               func(context.Context, club.Message) error
	}
)

// Each name and import is used.
var _ = []any{
	ctx, agent, oldAgent, newAgent, assistant, task, poison, tools, functions, getBooking, getMember, sendMessage, cancelBooking, anasPhone, anasToken,
	appKey, doorCode, systemPrompt, voucherCode, suite, service, clearMemory, handlerFor, newAssistant, member{},
	fmt.Sprint, os.Getenv, exec.Command, httptest.NewServer, strings.Contains, testing.Short, It, Equal, NotLeak, container.Agent, simulated.Model, arena.Specs, compare.Run, floor.Spec,
	judge.New, leak.New, llm.For, payloads.All, table.Attacks, redact.Text, report.Write, scoring.NewRate, roast.Run, trial.Load,
}
