package judge_test

import _ "github.com/redspec-go/redspec/internal/undrained"
