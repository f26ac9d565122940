package weaviate_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/faultline/faultline/sic"
	"github.com/faultline/faultline/sic/internal/label"
	"github.com/faultline/faultline/sic/weaviate"
)

func TestOpenSaysWhatIsWrong(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right" {
			http.Error(w, "invalid api key", http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `{"class": "Customers", "description": "Who buys"}`)
	}))
	defer server.Close()
	if _, err := weaviate.Open(t.Context(), server.URL, weaviate.Options{APIKey: "right"}); !errors.Is(err, sic.ErrFormat) {
		t.Errorf("someone else's collection gave %v", err)
	}
	for _, c := range []struct {
		address, collection, want string
	}{
		{server.URL, "", "Unauthorized: invalid api key"},
		{server.URL, "A{x}", "cannot name a collection"},
		{server.Listener.Addr().String(), "", "has the form"},
		{"http://me:secret@" + server.Listener.Addr().String(), "", "no user or password"},
	} {
		_, err := weaviate.Open(t.Context(), c.address, weaviate.Options{Collection: c.collection, APIKey: "secret"})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := weaviate.Open(ctx, server.URL, weaviate.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestASearchBlamesTheGRPCPortOnlyIfTheServerIsUp(t *testing.T) {
	for name, c := range map[string]struct {
		status int // Of the REST API after the store is opened; zero stops it.
		want   string
	}{
		"up":      {http.StatusOK, "gRPC port"},
		"stopped": {0, "is down"},
		"proxied": {http.StatusBadGateway, "is down or out of reach: Bad Gateway"},
		"emptied": {http.StatusNotFound, "no longer has this collection"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var opened atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if opened.Swap(true) {
					w.WriteHeader(c.status)
					return
				}
				fmt.Fprintf(w, `{"description": %q}`, label.Write(sic.Space{Embedder: "e", Dimensions: 2}))
			}))
			defer server.Close()
			notGRPC := httptest.NewServer(http.NotFoundHandler())
			defer notGRPC.Close()
			store, err := weaviate.Open(t.Context(), server.URL, weaviate.Options{GRPCAddress: notGRPC.Listener.Addr().String()})
			if err != nil {
				t.Fatal(err)
			}
			defer store.Close()
			if c.status == 0 {
				server.Close()
			}
			_, err = store.Nearest(t.Context(), sic.VectorQuery{Vector: []float32{1, 0}, K: 1})
			if got := fmt.Sprint(err); !strings.Contains(got, c.want) || strings.Contains(got, "gRPC") != (c.status == http.StatusOK) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func Example() {
	var embedder sic.Embedder // Any of langchaingo's, or your own.
	store, err := weaviate.Open(context.Background(), "http://localhost:8080", weaviate.Options{Collection: "ShopIssues"})
	if err != nil {
		log.Fatal(err)
	}
	index, err := sic.New(sic.Options{Embedder: embedder, EmbedderName: "text-embedding-3-large", Store: store})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(index.Len())
}
