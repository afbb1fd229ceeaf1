// Package manual holds the tests of the README and of docs/.
package manual
