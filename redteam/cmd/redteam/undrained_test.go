package main

import _ "github.com/redspec-go/redspec/internal/undrained"
