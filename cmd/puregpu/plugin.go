package main

import (
	"context"
	"errors"
	"os"

	"github.com/puregpu/puregpu/internal/kernelc"
	"github.com/puregpu/puregpu/internal/plugin"
)

func writePlugin(packages []*kernelc.Package, path string) (report, error) {
	if path == "" && len(packages) > 1 {
		return nil, errors.New("puregpu build: a plugin of several packages needs -o")
	} else if path == "" {
		path = packages[0].Translations[0].Object.Pkg().Name() + plugin.Extension
	}
	file, missing, err := kernelc.Plugin(context.Background(), packages)
	if err == nil {
		err = os.WriteFile(path, file, 0o644)
	}
	if err != nil {
		return nil, err
	}
	return buildReport{Written: []string{path}, Missing: missing}, nil
}
