// Package cli is the command line: flags, subcommands and exit statuses.
package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/memlimit"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/kernel"
	"github.com/adrepl/adrepl/repl"
	"github.com/adrepl/adrepl/session"
)

const (
	statusFailed      = 1
	statusWrongCall   = 2
	statusInterrupted = 130 // as a shell reports Ctrl-C
)

// An exitStatus ends a command that has already said what went wrong.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A failure is the error of a command that was called rightly. Any other error is a wrong call.
type failure struct{ error }

func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// Main runs the command in os.Args, and gives its exit status. Notebooks are the course.
func Main(notebooks fs.FS) int {
	cobra.MousetrapHelpText = "" // a double click on Windows opens the REPL
	if limit := memlimit.Here().Go; limit != memlimit.Unlimited {
		debug.SetMemoryLimit(limit)
	}
	command, err := new(app).root(notebooks).ExecuteC()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "adrepl: error:", format.Tame(err.Error()))
	if _, ok := errors.AsType[failure](err); ok {
		return statusFailed
	}
	fmt.Fprintf(os.Stderr, "  help: see %s --help\n", command.CommandPath())
	return statusWrongCall
}

// An app holds the settings that the flags gave.
type app struct {
	settings []*settingFlag
	args     []string // for the program
}

func (a *app) newSession(options session.Options) *session.Session {
	options.Args = a.args
	s := session.New(options)
	for _, setting := range a.settings {
		_ = s.Set(setting.Name, setting.value) // checked when the flag was read
	}
	return s
}

type settingFlag struct {
	session.Setting
	value string
}

func (f *settingFlag) String() string { return f.value }

func (f *settingFlag) Type() string {
	if len(f.Values) == 1 {
		return map[string]string{"digits": "N", "max-memory": "SIZE"}[f.Name]
	}
	return strings.Join(f.Values, "|")
}

func (f *settingFlag) Set(value string) error {
	trial := session.New(session.Options{})
	defer trial.Close()
	f.value = value
	return trial.Set(f.Name, value)
}

func (a *app) withSettings(command *cobra.Command) *cobra.Command {
	if a.settings == nil {
		for _, setting := range session.Settings() {
			a.settings = append(a.settings, &settingFlag{setting, setting.Values[0]})
		}
	}
	for _, setting := range a.settings {
		command.Flags().Var(setting, setting.Name, setting.Summary)
	}
	command.Flags().SortFlags = false
	return command
}

func (a *app) root(notebooks fs.FS) *cobra.Command {
	root := a.withSettings(a.withCode(&cobra.Command{
		Use:   "adrepl [FILE]",
		Short: "Learn, teach and try automatic differentiation",
		Long:  "Learn, teach and try automatic differentiation.\n\nWith no FILE, adrepl starts the REPL, where :tour shows you round.",
		Example: `  adrepl -e 'grad(|x| x * sin(x))(2.0)'
  adrepl run fit.ad --digits 4`,
		Version:           session.Version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}, a.prompt))
	root.SetVersionTemplate("adrepl {{.Version}}\n")
	root.AddCommand(a.runCommand(), installCommand(), a.kernelCommand(), notebooksCommand(notebooks), gradeCommand(), versionCommand())
	root.SetHelpCommand(helpCommand())
	return root
}

// withCode makes a command run its FILE or its -e CODE, or given neither, do otherwise.
func (a *app) withCode(command *cobra.Command, otherwise func(*cobra.Command) error) *cobra.Command {
	code := command.Flags().StringArrayP("eval", "e", nil, "run `CODE`; several are the lines of one input")
	command.Args = cobra.ArbitraryArgs
	command.RunE = func(command *cobra.Command, args []string) error {
		if dash := command.ArgsLenAtDash(); dash >= 0 {
			if dash == 0 && *code == nil { // -- can also come before a file whose name starts with a dash
				dash = min(1, len(args))
			}
			args, a.args = args[:dash], args[dash:]
		}
		if err := checkNotMisspelt(command, args); err != nil {
			return err
		}
		switch {
		case len(args) > 1:
			return fmt.Errorf("adrepl runs one file, but was given %d: %s; a program's own arguments follow --", len(args), strings.Join(args, ", "))
		case len(args) == 1 && *code != nil:
			return errors.New("give a file or -e CODE, not both")
		case len(args) == 1:
			return a.runFile(args[0])
		case *code != nil:
			return a.run(session.Script, []cell{{input: session.Input{Name: "-e", Text: strings.Join(*code, "\n")}}})
		}
		return otherwise(command)
	}
	return command
}

// checkNotMisspelt tells a mistyped subcommand from a file that is missing.
func checkNotMisspelt(command *cobra.Command, args []string) error {
	if len(args) == 0 || command.HasParent() || strings.ContainsAny(args[0], `-./\`) {
		return nil
	}
	if _, err := os.Stat(args[0]); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var names []string
	for _, sub := range command.Commands() {
		names = append(names, sub.Name())
	}
	if nearest := syntax.Nearest(args[0], names); nearest != "" {
		return fmt.Errorf("there is no command or file named %s; did you mean %s?", args[0], nearest)
	}
	return fmt.Errorf("there is no command or file named %s", args[0])
}

func (a *app) prompt(command *cobra.Command) error {
	err := repl.Run(command.Context(), repl.Config{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, NewSession: a.newSession})
	if errors.Is(err, repl.ErrFailed) {
		return exitStatus(statusFailed)
	}
	return failed(err)
}

func (a *app) runCommand() *cobra.Command {
	return a.withSettings(a.withCode(&cobra.Command{
		Use:   "run FILE [-- ARG…]",
		Short: "Run a source file, a notebook, or - for standard input",
	}, func(*cobra.Command) error { return errors.New("run needs a file, or - for standard input") }))
}

func installCommand() *cobra.Command {
	var options kernel.InstallOptions
	command := &cobra.Command{
		Use:   "install",
		Short: "Register the Jupyter kernel",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("prefix") && options.Prefix == "" {
				return errors.New("--prefix needs a folder")
			}
			return failed(kernel.Install(options, os.Stdout))
		},
	}
	command.Flags().Bool("user", false, "for this user (the default)")
	command.Flags().BoolVar(&options.SysPrefix, "sys-prefix", false, "for the active Python or conda environment")
	command.Flags().StringVar(&options.Prefix, "prefix", "", "under `DIR`/share/jupyter")
	command.MarkFlagsMutuallyExclusive("user", "sys-prefix", "prefix")
	return command
}

func (a *app) kernelCommand() *cobra.Command {
	return a.withSettings(&cobra.Command{
		Use:   "kernel CONNECTION_FILE",
		Short: "Be the kernel, as Jupyter starts it",
		// Some clients add arguments of their own.
		Args:               cobra.MinimumNArgs(1),
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(command *cobra.Command, args []string) error {
			return failed(kernel.Run(command.Context(), kernel.Config{ConnectionFile: args[0], NewSession: a.newSession, Log: os.Stderr}))
		},
	})
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Println("adrepl", session.Version())
			return failed(err)
		},
	}
}

func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Explain a command",
		RunE: func(command *cobra.Command, args []string) error {
			topic, rest, err := command.Root().Find(args)
			if err != nil || len(rest) > 0 {
				return fmt.Errorf("there is no command %s; for the language, try adrepl -e ':help %[1]s'", strings.Join(args, " "))
			}
			return failed(topic.Help())
		},
	}
}
