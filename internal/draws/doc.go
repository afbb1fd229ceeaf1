// Package draws keeps models' answers in REDTEAM_CACHE_DIR, so that a request which has been paid for is not sent again.
//
// Each conversation has a [Seat], which gives every request a distinct key. The statistics rest on three rules: two trials of
// one spec never share a key, the first answer for a key is kept, and only an outage is drawn again.
package draws
