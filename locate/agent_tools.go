package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/faultline/faultline/agent"
	"github.com/faultline/faultline/agent/udgtools"
	"github.com/faultline/faultline/sic"
)

// Tools gives an agent of your own the whole task as locate_issue, answered as
// q says, the graph's tools and, if q has issues, similar_issues. Each call
// first takes notice of edits, as [Locator.Refresh] does. Until a tool is
// called l is not used, so the zero Locator can describe them.
func (l *Locator) Tools(q Query) []agent.Tool {
	tools := agent.Scoped(new(Snapshot).tools(q), func(ctx context.Context, _ struct{}) ([]agent.Tool, error) {
		if err := l.Refresh(ctx); err != nil {
			return nil, err
		}
		return l.Snapshot().tools(q), nil
	})
	if q.Issues != nil {
		tools = append(tools, udgtools.SimilarIssues(q.Issues, q.Search))
	}
	return tools
}

type locateArgs struct {
	Report string `json:"report" jsonschema:"the whole report, its title first, with any stack trace or message"`
	Path   string `json:"path,omitempty" jsonschema:"a file, directory or pattern such as src/**/*.qml to keep to"`
	Budget int    `json:"budget,omitempty" jsonschema:"the most tokens to spend on the reply"`
}

func (s *Snapshot) tools(q Query) []agent.Tool {
	whole := agent.NewTool("locate_issue",
		"Rank the files and functions that a bug report or feature request is about, with scores, evidence and the best lines. Start here.",
		func(ctx context.Context, args locateArgs, reply *agent.Reply) error {
			q, room := q, reply.Room()
			if args.Budget < 0 {
				return errors.New("the budget is a positive number of tokens")
			} else if args.Budget > 0 {
				room = min(room, bytesPerToken*min(args.Budget, room))
			}
			q.Path = cmp.Or(args.Path, q.Path)
			result, err := s.Locate(ctx, sic.ParseReport(args.Report), q)
			if err != nil {
				return err
			}
			text, err := s.describe(result, room)
			reply.Prose(text)
			return err
		})
	return append([]agent.Tool{whole}, udgtools.Graph(s.graph, udgtools.Options{})...)
}

// describe gives a result with its scores, in about room bytes: the context, and then the best functions.
func (s *Snapshot) describe(result *Result, room int) (string, error) {
	var head, tail strings.Builder
	for _, warning := range result.Warnings {
		fmt.Fprintf(&head, "Warning: %s\n", warning)
	}
	if result.None >= 0.5 {
		fmt.Fprintf(&head, "The report may not be about any of these files%s.\n", scoreNote(result.None))
	}
	if result.Reasoning != "" {
		fmt.Fprintln(&head, result.Reasoning)
	}
	const mostEntities = 5
	for i, e := range result.Entities[:min(len(result.Entities), mostEntities)] {
		line := fmt.Sprintf("%s, lines %d-%d%s\n", e.ID, e.Span.Start, e.Span.End, scoreNote(e.Score))
		if i == 0 {
			line = "## Likeliest functions and classes\n" + line
		}
		if tail.Len()+len(line) > room/4 {
			break
		}
		tail.WriteString(line)
	}
	excerpts, err := s.Excerpts(result, ContextOptions{Budget: max(1, room-head.Len()-tail.Len()), Count: func(text string) int {
		if strings.HasPrefix(text, "## ") { // a file's heading, which gets its score below
			return len(text) + len(scoreNote(0))
		}
		return len(text)
	}})
	for _, e := range excerpts {
		file := result.Files[slices.IndexFunc(result.Files, func(f File) bool { return f.Path == e.Path })]
		head.WriteString(strings.Replace(e.Text, "\n", scoreNote(file.Score)+"\n", 1))
	}
	if len(excerpts) == 0 && len(result.Files) > 0 { // no budget is too small for the answer itself
		head.WriteString(result.Files[0].Path + scoreNote(result.Files[0].Score) + "\n")
	}
	return head.String() + tail.String(), err
}

func scoreNote(score float64) string { return fmt.Sprintf(" (score %.2f)", score) }
