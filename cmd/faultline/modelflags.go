package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/faultline/faultline/agent"
	"github.com/faultline/faultline/agent/langchain"
)

// modelFlags are the flags of every command that can ask a model.
type modelFlags struct {
	spec, transcriptPath string
	trace                bool
	sure                 float64
	opts                 agent.Options
	// recording is a digest of the file that the model replays, if it does.
	recording string

	cmd      *cobra.Command
	mu       sync.Mutex // Runs of a batch report at once.
	writeErr error
	used     bool
	runs     int // The cases put to the model.
	usage    agent.Usage
	// An outage is a case left unanswered by the service's fault.
	outages    int
	lastOutage error
	// A failure is any other case without an answer.
	failures    int
	lastFailure string
}

func (m *modelFlags) register(cmd *cobra.Command) {
	m.cmd, cmd.PostRunE = cmd, m.sumUp
	f := cmd.Flags()
	f.StringVar(&m.spec, "model", "", "ask a `model`: "+modelForms+", or replay:FILE for a recorded run")
	outputFlag(cmd, &m.transcriptPath, "transcript", "append what the model saw and said to this `file`")
	f.BoolVar(&m.trace, "trace", false, "print the model's tool calls to standard error")
	f.Float64Var(&m.sure, "sure", 0, "do not ask the model when the ranker's first `score` is this high; above 1, always ask (default: the strategy's)")
	f.IntVar(&m.opts.MaxSteps, "max-steps", 0, "most turns of the model for one case (default: the strategy's)")
	f.IntVar(&m.opts.MaxTokens, "max-tokens", agent.DefaultMaxTokens, "most tokens for one case, summed over turns")
	f.IntVar(&m.opts.MaxOutputTokens, "max-output-tokens", agent.DefaultMaxOutputTokens, "most tokens in one turn of the model")
	f.IntVar(&m.opts.PromptBytes, "prompt-bytes", agent.DefaultPromptBytes, "most bytes in the first request of strategies agent and one-call; a token is 3 to 4")
	f.IntVar(&m.opts.ReplyBytes, "reply-bytes", 0, "most bytes in one reply of a tool (default: the strategy's)")
	f.DurationVar(&m.opts.Timeout, "model-timeout", agent.DefaultTimeout, "most time for the model on one case")
	f.DurationVar(&m.opts.Retry.Timeout, "request-timeout", agent.DefaultRequestTimeout, "most time for one turn, after which it is tried again")
	f.Float64Var(&m.opts.Temperature, "temperature", 0, "the model's temperature")
	f.Float64Var(&m.opts.Price.Input, "input-price", 0, "price of a million input tokens, to report the cost")
	f.Float64Var(&m.opts.Price.Output, "output-price", 0, "price of a million output tokens")
}

// options gives the agent's options for a strategy that needs a model.
func (m *modelFlags) options(strategy string) (opts agent.Options, err error) {
	if m.spec == "" {
		return opts, usagef("strategy %s needs --model", strategy)
	}
	opts, m.used = m.opts, true
	if name, ok := strings.CutPrefix(m.spec, "replay:"); ok && name != "" {
		opts.Model, m.recording, err = replay(name)
	} else {
		opts.Model, err = newModel("--model", m.spec)
	}
	if err != nil {
		return opts, err
	}
	if err := opts.Check(); err != nil {
		return opts, usageError{err}
	}
	opts.OnEvent = m.report
	return opts, m.record(nil)
}

// orDefault gives the default strategy's name for "": withModel if there is a model.
func (m *modelFlags) orDefault(strategy, withModel string) string {
	if strategy == "" && m.spec != "" {
		return withModel
	}
	return cmp.Or(strategy, "ranker")
}

// checkUsed refuses flags that all the chosen strategies would ignore.
func (m *modelFlags) checkUsed() error {
	switch {
	case m.spec != "" && !m.used:
		return usagef("that strategy asks no model: leave out --model or --strategy")
	case m.spec == "" && m.transcriptPath != "":
		return usagef("--transcript needs --model")
	}
	return nil
}

// label names the settings that decide a model's answers, for a file of rows.
func (m *modelFlags) label() string {
	if m.spec == "" {
		return ""
	}
	o := m.opts
	label := fmt.Sprintf(" model=%s sure=%g temperature=%g limits=%d,%d,%d,%d", m.spec, m.sure, o.Temperature, o.MaxSteps, o.MaxTokens, o.MaxOutputTokens, o.ReplyBytes)
	if o.PromptBytes != agent.DefaultPromptBytes {
		label += fmt.Sprint(" prompt=", o.PromptBytes)
	}
	if m.recording != "" {
		label += " recording=" + m.recording
	}
	return label
}

// sumUp runs once the results are out. A lost transcript fails the command, and
// so does a service that failed for every case.
func (m *modelFlags) sumUp(cmd *cobra.Command, _ []string) error {
	if u := m.usage; m.runs > 0 {
		cost := ""
		if u.Cost > 0 {
			cost = fmt.Sprintf(", cost %.4f", u.Cost)
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "model: %d turns, %d tool calls, %d tokens in, %d out%s\n", u.Steps, u.ToolCalls, u.InputTokens, u.OutputTokens, cost)
	} else if m.used {
		fmt.Fprintln(cmd.ErrOrStderr(), "model: not asked; --sure 2 asks it even when the ranker is sure")
	}
	if m.failures > 0 && (m.runs > 1 || cmd.Parent().Name() == "eval") {
		warn(cmd, printable(fmt.Sprintf("%d of the %d cases put to the model have only a ranking without it; in the last, %s", m.failures, m.runs, m.lastFailure)))
	}
	if m.outages > 0 && m.outages == m.runs {
		return m.lastOutage
	}
	return m.writeErr
}

func (m *modelFlags) report(e agent.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case e.Kind == agent.EventRetry:
		fmt.Fprintln(m.cmd.ErrOrStderr(), "model: trying again after", printable(e.Text))
	case e.Kind == agent.EventCall && m.trace:
		fmt.Fprintf(m.cmd.ErrOrStderr(), "model: %.300s\n", printable(e.Call.Name+" "+e.Call.Arguments))
	case e.Kind == agent.EventStop:
		m.writeErr = cmp.Or(m.writeErr, m.record(e.Report.Transcript))
		m.runs, m.usage = m.runs+1, m.usage.Add(e.Usage)
		if err := e.Report.Outage(); err != nil {
			m.outages, m.lastOutage = m.outages+1, err
		} else if why := e.Report.Warning(); why != "" {
			m.failures, m.lastFailure = m.failures+1, why
		}
	}
}

// record appends a transcript to the file, if one was named. Given nil, it only
// makes sure that it can.
func (m *modelFlags) record(t *agent.Transcript) error {
	if m.transcriptPath == "" {
		return nil
	}
	file, err := os.OpenFile(m.transcriptPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if t != nil {
		err = t.Write(file)
	}
	return cmp.Or(err, file.Close())
}

const modelForms = "openai:NAME, anthropic:NAME, gemini:NAME, azure:DEPLOYMENT"

// newModel gives the service's model that a flag names.
func newModel(flag, spec string) (agent.Model, error) {
	model, err := langchain.ModelNamed(spec, os.Getenv)
	if errors.Is(err, langchain.ErrName) {
		err = usagef("%s takes %s, not %q", flag, modelForms, spec)
	}
	return model, err
}

// replay gives a model that repeats the transcripts in a file, and a digest of the file.
func replay(name string) (_ agent.Model, digest string, _ error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	sum := sha256.New()
	transcripts, err := agent.ReadTranscripts(io.TeeReader(file, sum))
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", name, err)
	}
	return agent.Replay(transcripts...), fmt.Sprintf("%.8x", sum.Sum(nil)), nil
}
