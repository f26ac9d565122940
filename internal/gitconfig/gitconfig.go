// Package gitconfig reads git's settings from the files and variables that git
// would read, as git-config(1) describes them. It does not run git, and does not
// ask who owns the repository, since no setting makes Faultline run a program.
//
// go-git's reader is not used: it follows no include, and refuses forms that git
// accepts, such as "[core] bare = true" on one line or a byte-order mark.
package gitconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/faultline/faultline/internal/gitignore"
	"github.com/faultline/faultline/internal/gitobj"
	"github.com/faultline/faultline/internal/lazyregexp"
)

// Config holds the settings that apply in one repository, or outside any.
type Config struct {
	settings []setting // The strongest last.
	gitDir   string
	getenv   func(string) string
	// remoteURLs are known only on the second pass, which needsRemotes asks for.
	remoteURLs   []string
	needsRemotes bool
}

// Load reads the settings for the repository with the given git directory and
// common directory, which are empty outside a repository. getenv, usually
// os.Getenv, leads to the system's and the user's settings. If it is nil, only
// the repository's own are read.
func Load(gitDir, commonDir string, getenv func(string) string) (*Config, error) {
	c := &Config{gitDir: gitDir, getenv: getenv}
	if err := c.load(commonDir); err != nil || !c.needsRemotes {
		return c, err
	}
	c.remoteURLs, c.settings = c.RemoteURLs(), nil
	return c, c.load(commonDir)
}

// RemoteURLs lists the addresses of the repository's remotes.
func (c *Config) RemoteURLs() (urls []string) {
	for _, s := range c.settings {
		if strings.HasPrefix(s.key, "remote.") && strings.HasSuffix(s.key, ".url") {
			urls = append(urls, s.value)
		}
	}
	return urls
}

func (c *Config) load(commonDir string) error {
	for _, name := range c.userFiles() {
		if err := c.readFile(name, 0); err != nil {
			return err
		}
	}
	if c.gitDir != "" {
		err := c.readFile(filepath.Join(commonDir, "config"), 0)
		if err == nil && c.Bool("extensions.worktreeconfig", false) {
			err = c.readFile(filepath.Join(c.gitDir, "config.worktree"), 0)
		}
		if err != nil {
			return err
		}
	}
	return c.add(c.fromVariables(), "", 0)
}

// Get gives the value of a key such as "core.autocrlf", whose section and name are in lower case.
func (c *Config) Get(key string) (value string, ok bool) {
	for _, s := range slices.Backward(c.settings) {
		if s.key == key {
			return s.value, true
		}
	}
	return "", false
}

// Bool gives the truth of a key, or unset if it has no value.
func (c *Config) Bool(key string, unset bool) bool {
	if value, ok := c.Get(key); ok {
		return isTrue(value)
	}
	return unset
}

// HashSize gives the length in bytes of the repository's hashes.
func (c *Config) HashSize() int {
	if format, _ := c.Get("extensions.objectformat"); format == "sha256" {
		return gitobj.SHA256
	}
	return gitobj.SHA1
}

func isTrue(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

// File gives the file that a key such as "core.excludesfile" names, from the
// top of the work tree. If the key is not set, it gives the file called usual in
// the user's git folder. It gives "" for none.
func (c *Config) File(key, usual, workTree string) (string, error) {
	name, ok := c.Get(key)
	if !ok {
		return reachable(c.inUserFolder(usual)), nil
	}
	name, err := c.expandHome(name)
	if name != "" && !filepath.IsAbs(name) {
		name = filepath.Join(workTree, name)
	}
	return name, err
}

// ReadOptional reads a file of settings or rules. One that is absent or is no
// regular file is empty, but one that cannot be read is an error.
func ReadOptional(name string) ([]byte, error) {
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	return os.ReadFile(name)
}

func (c *Config) variable(name string) string {
	if c.getenv == nil {
		return ""
	}
	return c.getenv(name)
}

func (c *Config) home() string { return cmp.Or(c.variable("HOME"), c.variable("USERPROFILE")) }

func (c *Config) inUserFolder(name string) string {
	if dir := c.variable("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", name)
	}
	if home := c.home(); home != "" {
		return filepath.Join(home, ".config", "git", name)
	}
	return ""
}

// reachable gives "" for a file in a home folder that is closed to this user, as under sudo.
func reachable(name string) string {
	if _, err := os.Stat(name); err != nil {
		return ""
	}
	return name
}

// userFiles lists the system's and the user's files, the weakest first.
func (c *Config) userFiles() (names []string) {
	if c.getenv != nil && !isTrue(c.getenv("GIT_CONFIG_NOSYSTEM")) {
		names = append(names, c.systemFile())
	}
	if global := c.variable("GIT_CONFIG_GLOBAL"); global != "" {
		return append(names, global)
	}
	names = append(names, reachable(c.inUserFolder("config")))
	if home := c.home(); home != "" {
		names = append(names, reachable(filepath.Join(home, ".gitconfig")))
	}
	return names
}

// systemFile gives the system's settings. Git has their place compiled in, which
// for Homebrew, conda and Git for Windows is the etc folder of the installation.
func (c *Config) systemFile() string {
	if name := c.getenv("GIT_CONFIG_SYSTEM"); name != "" {
		return name
	}
	for _, dir := range filepath.SplitList(c.getenv("PATH")) {
		program := cmp.Or(reachable(filepath.Join(dir, "git")), reachable(filepath.Join(dir, "git.exe")))
		if program == "" || !filepath.IsAbs(dir) {
			continue
		}
		for _, program := range []string{program, withoutLinks(program)} {
			prefix := strings.TrimSuffix(filepath.Dir(filepath.Dir(program)), "mingw64")
			if name := reachable(filepath.Join(prefix, "etc", "gitconfig")); name != "" {
				return name
			}
		}
		break
	}
	return "/etc/gitconfig"
}

// parameter matches 'key'='value' or 'key=value', as "git -c" hands them to hooks and aliases.
var parameter = lazyregexp.New(`'((?:'\\.'|[^'])*)'(?:='((?:'\\.'|[^'])*)')?`)

func (c *Config) fromVariables() (settings []setting) {
	count, _ := strconv.Atoi(c.variable("GIT_CONFIG_COUNT"))
	for i := 0; i < count && c.variable(fmt.Sprint("GIT_CONFIG_KEY_", i)) != ""; i++ {
		settings = append(settings, setting{canonical(c.variable(fmt.Sprint("GIT_CONFIG_KEY_", i))), c.variable(fmt.Sprint("GIT_CONFIG_VALUE_", i))})
	}
	unquote := strings.NewReplacer(`'\''`, "'", `'\!'`, "!").Replace
	for _, m := range parameter().FindAllStringSubmatch(c.variable("GIT_CONFIG_PARAMETERS"), -1) {
		key, value, hasValue := m[1], m[2], len(m[0]) > len(m[1])+2
		if !hasValue {
			key, value, hasValue = strings.Cut(key, "=")
		}
		if !hasValue {
			value = "true"
		}
		settings = append(settings, setting{canonical(unquote(key)), unquote(value)})
	}
	return settings
}

func (c *Config) readFile(name string, depth int) error {
	const maxIncludeDepth = 10 // As git.
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: includes nest over %d deep", name, maxIncludeDepth)
	}
	text, err := ReadOptional(name)
	if err != nil {
		return err
	}
	settings, err := parse(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return c.add(settings, name, depth)
}

// add takes the settings of a file, and those of the files that it includes.
func (c *Config) add(settings []setting, file string, depth int) error {
	for _, s := range settings {
		c.settings = append(c.settings, s)
		section, isPath := strings.CutSuffix(s.key, ".path")
		condition, conditional := strings.CutPrefix(section, "includeif.")
		if !isPath || section != "include" && (!conditional || !c.holds(condition, file)) {
			continue
		}
		name, err := c.expandHome(s.value)
		if err != nil {
			return err
		}
		if !filepath.IsAbs(name) {
			name = filepath.Dir(file) + string(filepath.Separator) + name // Join would misread "link/..".
		}
		if err := c.readFile(name, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// holds judges the condition of an includeIf section in file.
func (c *Config) holds(condition, file string) bool {
	if glob, ok := strings.CutPrefix(condition, "hasconfig:remote.*.url:"); ok {
		c.needsRemotes = true
		return slices.ContainsFunc(c.remoteURLs, func(url string) bool { return gitignore.Glob(glob, url, false) })
	}
	kind, glob, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	switch {
	case c.gitDir == "":
	case kind == "onbranch":
		head, _ := os.ReadFile(filepath.Join(c.gitDir, "HEAD"))
		branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
		return ok && gitignore.Glob(glob, branch, false)
	case kind == "gitdir" || kind == "gitdir/i":
		if rest, ok := strings.CutPrefix(glob, "./"); ok {
			glob = filepath.Join(filepath.Dir(withoutLinks(file)), rest)
		} else if glob, _ = c.expandHome(glob); !filepath.IsAbs(glob) {
			glob = "**/" + glob
		}
		// git also tries the path by which the user came. Resolving the links in
		// the glob's fixed start gives that answer whichever way they came.
		start := strings.LastIndex(glob[:strings.IndexAny(glob+"*", "*?[")], "/") + 1
		return slices.ContainsFunc([]string{glob, filepath.Join(withoutLinks(glob[:start]), glob[start:])}, func(glob string) bool {
			return gitignore.Glob(filepath.ToSlash(glob), filepath.ToSlash(withoutLinks(c.gitDir)), kind == "gitdir/i")
		})
	}
	return false
}

func withoutLinks(name string) string {
	if actual, err := filepath.EvalSymlinks(name); err == nil {
		return actual
	}
	return name
}

// expandHome replaces "~" or "~user" at the start of a path.
func (c *Config) expandHome(name string) (string, error) {
	if !strings.HasPrefix(name, "~") {
		return name, nil
	}
	login, rest, _ := strings.Cut(name[1:], "/")
	if home := c.home(); login == "" && home != "" {
		return filepath.Join(home, rest), nil
	}
	account, err := user.Current()
	if login != "" {
		account, err = user.Lookup(login)
	}
	if err != nil {
		return "", fmt.Errorf("git's settings name %s: %w", name, err)
	}
	return filepath.Join(account.HomeDir, rest), nil
}
