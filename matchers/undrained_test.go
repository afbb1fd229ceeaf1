package matchers_test

import _ "github.com/redspec-go/redspec/internal/undrained"
