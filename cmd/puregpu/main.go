// Command puregpu lists, checks and measures devices, and builds kernels for them.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/puregpu/puregpu/gpu"
)

const usage = `usage: puregpu COMMAND [--json] [flags] [packages]

  devices   list the devices of every backend
  doctor    say for each backend whether it works, and what to do if not
  bench     measure one device
  build     translate the kernels of Go packages, and write their launchers or a plugin
  vet       report what in Go packages cannot be translated
  version   print the library's version

"puregpu COMMAND --help" lists a command's flags.
`

// report is a command's result, which is printed as text or as JSON.
type report interface {
	text() string
}

// command declares its flags, and returns what runs once they are parsed. That
// may give a report as well as an error.
type command func(flags *flag.FlagSet, progress io.Writer) func() (report, error)

var commands = map[string]command{
	"devices": devices, "doctor": doctor, "bench": bench, "build": build, "vet": vet, "version": version,
}

var takesPackages = map[string]bool{"build": true, "vet": true}

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// say writes a message for which there is nowhere to report a failure.
func say(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func run(args []string, stdout, stderr io.Writer) (status int) {
	if len(args) == 1 && (strings.TrimLeft(args[0], "-") == "help" || args[0] == "-h") {
		say(stdout, usage)
		return 0
	}
	if len(args) == 0 || commands[args[0]] == nil {
		say(stderr, usage)
		return 2
	}
	flags := flag.NewFlagSet("puregpu "+args[0], flag.ContinueOnError)
	flags.SetOutput(stderr)
	asJSON := flags.Bool("json", false, "print JSON")
	action := commands[args[0]](flags, stderr)
	if err := flags.Parse(args[1:]); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	} else if flags.NArg() > 0 && !takesPackages[args[0]] {
		say(stderr, "%s: unexpected argument %q\n", flags.Name(), flags.Arg(0))
		return 2
	}

	result, err := action()
	if result != nil {
		err = errors.Join(err, write(stdout, result, *asJSON))
	}
	if err != nil {
		say(stderr, "%v\n", err)
		return 1
	}
	return 0
}

func write(w io.Writer, r report, asJSON bool) error {
	if !asJSON {
		_, err := io.WriteString(w, r.text())
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

type versionReport struct {
	Version string `json:"version"`
}

func (r versionReport) text() string { return r.Version + "\n" }

func version(*flag.FlagSet, io.Writer) func() (report, error) {
	return func() (report, error) { return versionReport{gpu.Version()}, nil }
}
