package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc"
)

// translate returns the packages that the command line names, by default the current one.
func translate(flags *flag.FlagSet, options kernelc.Options) ([]*kernelc.Package, error) {
	patterns := flags.Args()
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	packages, err := kernelc.Packages(".", options, patterns...)
	if err == nil && len(packages) == 0 {
		err = fmt.Errorf("no function in %s is marked //simt:kernel", strings.Join(patterns, " "))
	}
	return packages, err
}

type buildReport struct {
	Written []string          `json:"written"`
	Missing []kernelc.Missing `json:"missing,omitempty"`
}

func (r buildReport) text() string {
	var text strings.Builder
	for _, path := range r.Written {
		fmt.Fprintf(&text, "wrote %s\n", path)
	}
	for _, missing := range r.Missing {
		fmt.Fprintf(&text, "%s\n", missing)
	}
	return text.String()
}

func build(flags *flag.FlagSet, _ io.Writer) func() (report, error) {
	checked := flags.Bool("checked", false, "make kernels report on a GPU what would panic in Go")
	force := flags.Bool("force", false, "compile even the kernels whose source has not changed")
	asPlugin := flags.Bool("plugin", false, "write one file for gpu.LoadPlugin, in place of launchers")
	output := flags.String("o", "", "the plugin's `file` (default PACKAGE.pgpu)")
	return func() (report, error) {
		if *output != "" && !*asPlugin {
			return nil, errors.New("puregpu build: -o needs -plugin")
		}
		packages, err := translate(flags, kernelc.Options{Checked: *checked})
		if err != nil {
			return nil, err
		}
		if *asPlugin {
			return writePlugin(packages, *output)
		}
		var r buildReport
		for _, pkg := range packages {
			if err := pkg.Write(context.Background(), *force); err != nil {
				return nil, err
			}
			r.Written = append(r.Written, pkg.Dir)
		}
		r.Missing = kernelc.MissingFrom(packages)
		return r, nil
	}
}

type vetReport struct {
	Kernels  []string `json:"kernels"`
	Refusals []string `json:"refusals"`
}

func (r vetReport) text() string { return strings.Join(append(r.Refusals, ""), "\n") }

func vet(flags *flag.FlagSet, _ io.Writer) func() (report, error) {
	return func() (report, error) {
		packages, err := translate(flags, kernelc.Options{})
		r := vetReport{Kernels: []string{}, Refusals: []string{}}
		for _, pkg := range packages {
			for _, t := range pkg.Translations {
				r.Kernels = append(r.Kernels, t.Program.Name)
			}
		}
		if err != nil {
			r.Refusals, err = strings.Split(err.Error(), "\n"), errors.New("puregpu vet: the code cannot be translated")
		}
		return r, err
	}
}
