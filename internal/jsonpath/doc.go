// Package jsonpath is the one path language for fields of tool results and arguments of tool calls.
//
// A path is keys joined by dots, as in "booking.comment". A number is a position in an array, and * or # stands for every
// element or member. A backslash keeps a dot inside a key. Keys match in any case and repeated keys all match, because servers
// differ in which key is read.
package jsonpath
