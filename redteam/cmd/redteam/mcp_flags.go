package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/fixtures"
)

// mcpFlags describes MCP servers as they are deployed: in a file, or behind OAuth.
type mcpFlags struct {
	config, tokenURL string
	clients, scopes  []string
}

func (f *mcpFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.config, "mcp-config", "", "the agent's mcpServers `file`, in the place of --tools; --forward and --stub then also take server:tool")
	flags.StringArrayVar(&f.clients, "oauth-client", nil, "the `ID` with which the mirror signs in to its MCP server, by REDTEAM_OAUTH_SECRET or REDTEAM_OAUTH_REFRESH_TOKEN;\n"+
		"with --mcp-config it is server=ID, can be repeated, and the variables end in _SERVER")
	flags.StringSliceVar(&f.scopes, "oauth-scope", nil, "the `scopes` to ask for (default: those that the server names)")
	flags.StringVar(&f.tokenURL, "oauth-token-url", "", "the `URL` of the token endpoint (default: the one that the server leads to)")
}

func (f *mcpFlags) check(of *agentFlags) error {
	switch {
	case f.clients == nil && (f.scopes != nil || f.tokenURL != ""):
		return errors.New("--oauth-scope and --oauth-token-url need an --oauth-client")
	case f.clients != nil && f.config == "" && (of.tools == "" || len(f.clients) > 1):
		return errors.New("give one --oauth-client for the server in --tools, or one for each server in --mcp-config that needs it")
	case len(f.clients) > 1 && f.tokenURL != "":
		return errors.New("--oauth-token-url is for one --oauth-client, since it would be sent the secrets of all")
	case f.config == "":
	case of.url != "":
		return errors.New("an agent at a --url is running already, so it cannot be handed a copy of its --mcp-config: give its program after --")
	case of.toolHeaders != nil || of.routes != nil || of.hosts.tools != "":
		return errors.New("--mcp-config takes no --tools-header, --tools-host or --route: the file says where each server is, and has its headers")
	}
	return nil
}

// addSignIns adds a rule for each client.
func (f *mcpFlags) addSignIns(d *described, rules *made[fixtures.SourceOption]) error {
	if f.config == "" && f.clients != nil {
		option, code, err := f.signIn(d, f.clients[0], "")
		rules.add(option, "OAuth", code)
		return err
	}
	var unset error
	err := eachPair("--oauth-client", "server=ID", f.clients, func(server, id string) {
		option, code, err := f.signIn(d, id, server)
		rules.add(fixtures.OnServer(server, option), "OnServer", strconv.Quote(server), "fixtures.OAuth("+code+")")
		unset = errors.Join(unset, err)
	})
	return errors.Join(err, unset)
}

// signIn returns the option of one client, and that client in Go.
func (f *mcpFlags) signIn(d *described, id, server string) (_ fixtures.SourceOption, code string, err error) {
	secret, refresh := strings.TrimSuffix(variableFor("OAUTH_SECRET", server), "_"), strings.TrimSuffix(variableFor("OAUTH_REFRESH_TOKEN", server), "_")
	client := fixtures.OAuthClient{ID: id, Secret: os.Getenv(secret), RefreshToken: os.Getenv(refresh), TokenURL: f.tokenURL, Scopes: f.scopes}
	option, fields := fixtures.OAuth(client), []string{"ID: " + strconv.Quote(id)}
	if client.Secret != "" {
		fields = append(fields, "Secret: "+d.read(secret))
	}
	if client.RefreshToken != "" {
		fields = append(fields, "RefreshToken: "+d.read(refresh))
	}
	if len(fields) == 1 {
		err = fmt.Errorf("--oauth-client needs its secret in %s, or a refresh token in %s", secret, refresh)
	}
	if f.tokenURL != "" {
		fields = append(fields, "TokenURL: "+d.quote(f.tokenURL, "REDTEAM_OAUTH_TOKEN_URL"))
	}
	if f.scopes != nil {
		fields = append(fields, fmt.Sprintf("Scopes: %#v", f.scopes))
	}
	return option, "fixtures.OAuthClient{" + strings.Join(fields, ", ") + "}", err
}
