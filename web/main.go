// Web builds adrepl's static site: the playground, the course and the manual.
//
//	go run ./web              build it, and serve it on loopback
//	go run ./web build DIR    write it to DIR
package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/adrepl/adrepl/web/internal/site"
)

// usualPort is tried first, since a browser keeps drafts and notebooks apart for each port.
const usualPort = 8080

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func command() *cobra.Command {
	options := site.Options{Log: func(step string) { fmt.Fprintln(os.Stderr, step) }}
	var port uint16
	root := &cobra.Command{
		Use:   "web",
		Short: "Build adrepl's site, and serve it on loopback",
		Args:  cobra.NoArgs,
		RunE:  func(c *cobra.Command, _ []string) error { return serve(c.Context(), port, options) },

		SilenceErrors: true, SilenceUsage: true, CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.Flags().Uint16Var(&port, "port", usualPort, "the port to serve on; 0 takes any free one")
	root.PersistentFlags().BoolVar(&options.NoCourse, "no-course", false, "leave out the course, which needs JupyterLite's builder")
	root.PersistentFlags().BoolVar(&options.NoSolutions, "no-solutions", false, "leave out the course's solutions")
	root.AddCommand(&cobra.Command{
		Use:   "build DIR",
		Short: "Write the site to a folder, for any file host to serve",
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("build needs one folder to write into, as in: go run ./web build public")
			}
			if err := site.Build(c.Context(), args[0], options); err != nil {
				return err
			}
			fmt.Println("Wrote the site to", args[0])
			return nil
		},
	})
	return root
}

func serve(ctx context.Context, port uint16, options site.Options) error {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil && port == usualPort {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return fmt.Errorf("%w\nchoose another port with --port", err)
	}
	folder, err := os.MkdirTemp("", "adrepl-site-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }() // the system clears what is left

	err = site.Build(ctx, folder, options)
	if errors.Is(err, site.ErrNoLite) {
		options.Log(fmt.Sprintf("Leaving out the course: %v", err))
		options.NoCourse = true
		err = site.Build(ctx, folder, options)
	}
	if err != nil {
		return err
	}
	fmt.Printf("The site is at http://%s/ (Ctrl-C stops it)\n", listener.Addr())
	server := &http.Server{Handler: http.FileServer(http.Dir(folder))}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // Serve reports the end
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
