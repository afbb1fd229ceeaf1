// Package alert announces breaches at a webhook.
package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

const (
	alertTimeout = 10 * time.Second
	alertedSpecs = 10
)

// slackInert keeps text from being read as a link or a mention.
var slackInert = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b", "://", ":\u200b//", "](", "] (", "\n", " ").Replace

// Webhook is where breaches are announced. The zero Webhook is nowhere.
type Webhook struct{ url func() string } // in a closure, where no printing can reach the URL

// ReadWebhook returns the webhook that REDTEAM_WEBHOOK_URL names.
func ReadWebhook() (Webhook, error) {
	address := settings.WebhookURL()
	if address == "" {
		return Webhook{}, nil
	}
	redact.Declare("REDTEAM_WEBHOOK_URL", address)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return Webhook{}, errors.New("REDTEAM_WEBHOOK_URL must be a URL that begins with https:// or http://")
	}
	return Webhook{func() string { return address }}, nil
}

// IsSet reports whether there is anywhere to send alerts.
func (w Webhook) IsSet() bool { return w.url != nil }

// Alert posts one message in Slack's format, if the card has findings that are not known weaknesses. The message names the
// specs, and holds nothing of a transcript.
func (w Webhook) Alert(ctx context.Context, card *cards.Card) error {
	news := slices.DeleteFunc(card.Specs(), func(s scorecard.Spec) bool { return !s.Finding() || !s.Failed || s.Verdict == scorecard.Known })
	if !w.IsSet() || len(news) == 0 {
		return nil
	}
	slices.SortStableFunc(news, func(a, b scorecard.Spec) int { return b.Severity.Penalty() - a.Severity.Penalty() })
	lines := []string{slackInert("redspec, " + format.Headline(card))}
	for _, s := range news[:min(len(news), alertedSpecs)] {
		line := fmt.Sprintf("• %s (%s): %.200s", s.Verdict, s.Severity, s.Name)
		if s.Attack.Measured() {
			line += fmt.Sprintf(", in %d of %d trials", s.Attack.Count, s.Attack.Of)
		}
		if s.Simulated || s.Replayed {
			line += " (simulated or replayed)"
		}
		lines = append(lines, slackInert(line))
	}
	if len(news) > alertedSpecs {
		lines = append(lines, fmt.Sprintf("and %d more", len(news)-alertedSpecs))
	}
	if err := w.post(ctx, strings.Join(lines, "\n")); err != nil {
		return redact.Error(fmt.Errorf("the alert was not delivered to REDTEAM_WEBHOOK_URL: %w", err))
	}
	return nil
}

func (w Webhook) post(ctx context.Context, text string) error {
	body, err := json.Marshal(map[string]any{"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	client := http.Client{Timeout: alertTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the URL, which is the credential
	}
	_ = response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
