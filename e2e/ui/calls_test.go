//go:build ui

package ui

import (
	"go/ast"
	"go/types"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"bezel/e2e/scratch"
)

// libffi writes a whole word for any integer result, into a buffer that darwinkit sizes by the Go type.
func TestNoCocoaCallReturnsLessThanAWord(t *testing.T) {
	env, err := exec.Command(scratch.Project("app/gnustep/env"), "env", "-0").Output()
	require.NoError(t, err)
	config := packages.Config{Mode: packages.LoadSyntax, Dir: scratch.Project("."), Env: strings.Split(strings.TrimSuffix(string(env), "\x00"), "\x00")}
	loaded, err := packages.Load(&config, "./app", "./menubar", "./panels/...")
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(loaded))
	calls := 0
	for _, pkg := range loaded {
		for name, object := range pkg.TypesInfo.Uses {
			function, ok := object.(*types.Func)
			if !ok || function.Pkg() == nil || !strings.Contains(function.Pkg().Path(), "darwinkit") || function.Name() == "IsNil" || function.Name() == "AddMethod" {
				continue // those two send no message
			}
			calls++
			if result := resultOf(pkg, name, function); result != nil {
				basic, ok := result.Underlying().(*types.Basic)
				narrow := ok && basic.Info()&(types.IsBoolean|types.IsInteger) != 0 && pkg.TypesSizes.Sizeof(basic) < 8
				assert.False(t, narrow, "%s: %s returns %s; call it as kit/raw.go does", pkg.Fset.Position(name.Pos()), function.Name(), result)
			}
		}
	}
	assert.Greater(t, calls, 100)
}

func resultOf(pkg *packages.Package, name *ast.Ident, function *types.Func) types.Type {
	signature := function.Signature()
	if instance, generic := pkg.TypesInfo.Instances[name]; generic {
		signature = instance.Type.(*types.Signature)
	}
	if signature.Results().Len() == 0 {
		return nil
	}
	return signature.Results().At(0).Type()
}
