package weaviate

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// grpcAddress gives where a server's gRPC API usually is.
func grpcAddress(rest *url.URL) string {
	host := rest.Hostname()
	if strings.HasSuffix(host, ".weaviate.cloud") {
		return "grpc-" + host + ":443"
	}
	return net.JoinHostPort(host, "50051")
}

// dial prepares the connection, which is made at its first use. It has TLS if the REST API has.
func (s *Store) dial(address string) (err error) {
	security := insecure.NewCredentials()
	if s.address.Scheme == "https" {
		var config *tls.Config
		if transport, ok := s.http.Transport.(*http.Transport); ok {
			config = transport.TLSClientConfig
		}
		security = credentials.NewTLS(config)
	}
	if _, _, err := net.SplitHostPort(address); err != nil || strings.Contains(address, "/") {
		return errors.New("the address of Weaviate's gRPC API has the form HOST:PORT")
	}
	s.grpcAddress = address
	s.conn, err = grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(security), grpc.WithNoProxy(),
		grpc.WithIdleTimeout(idleTimeout), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	return err
}

// query makes a call of the gRPC API. It tries again for a few seconds while the
// port is closed or the collection unknown: both lag behind the REST API, after a
// start or after another caller has created the collection.
func query[R any](ctx context.Context, s *Store, call func(context.Context, pb.WeaviateClient) (R, error)) (R, error) {
	limited, cancel := context.WithTimeout(ctx, cmp.Or(s.http.Timeout, requestTimeout))
	defer cancel()
	if s.apiKey != "" {
		limited = metadata.AppendToOutgoingContext(limited, "authorization", "Bearer "+s.apiKey)
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 20 * time.Millisecond
	reply, err := backoff.Retry(limited, func() (R, error) {
		reply, err := call(limited, pb.NewWeaviateClient(s.conn))
		if err == nil {
			return reply, nil
		}
		if st := status.Convert(err); st.Code() != codes.Unavailable && !strings.Contains(st.Message(), "could not find class") {
			return reply, backoff.Permanent(fmt.Errorf("gRPC: %.500s", st.Message()))
		}
		s.conn.ResetConnectBackoff()
		return reply, s.wrongPort(status.Convert(err).Message())
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(3*time.Second))
	if errors.Is(err, errNoGRPC) {
		err = cmp.Or(s.checkServing(limited), err)
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return reply, err
}

// checkServing asks the REST API for the collection. Only if that is there can the gRPC port be to blame.
func (s *Store) checkServing(ctx context.Context) error {
	switch err := s.call(ctx, http.MethodGet, "schema/"+s.class, nil, nil); {
	case errors.Is(err, errNotFound):
		return errors.New("the server no longer has this collection")
	case err != nil:
		return fmt.Errorf("the server is down or out of reach: %w", err)
	}
	return nil
}

var errNoGRPC = errors.New("searches need this server's gRPC port")

func (s *Store) wrongPort(sign string) error {
	return fmt.Errorf("%w, which is not at %s; open it, or name it with WEAVIATE_GRPC_ADDRESS (Options.GRPCAddress): %.300s", errNoGRPC, s.grpcAddress, sign)
}

// A search asks for some properties, parted by spaces, of the objects that pass a filter.
type search struct {
	properties string
	where      *pb.Filters
	limit      int
	withVector bool
	// near, if set, orders the objects by their distance from it.
	near []float32
}

func (s *Store) objects(ctx context.Context, q search) ([]object, error) {
	request := &pb.SearchRequest{
		Collection: s.class, Filters: q.where, Limit: uint32(min(q.limit, math.MaxInt32)), Uses_127Api: true,
		Properties: &pb.PropertiesRequest{NonRefProperties: strings.Fields(q.properties)},
		Metadata:   &pb.MetadataRequest{Uuid: true, Vector: q.withVector, Distance: q.near != nil},
	}
	if q.near != nil {
		data, _ := binary.Append(nil, binary.LittleEndian, q.near) // It takes any []float32.
		request.NearVector = &pb.NearVector{Vectors: []*pb.Vectors{{VectorBytes: data, Type: pb.Vectors_VECTOR_TYPE_SINGLE_FP32}}}
	}
	reply, err := query(ctx, s, func(ctx context.Context, c pb.WeaviateClient) (*pb.SearchReply, error) { return c.Search(ctx, request) })
	if err != nil {
		return nil, err
	}
	found := make([]object, len(reply.GetResults()))
	for i, result := range reply.GetResults() {
		p, meta := result.GetProperties().GetNonRefProps().GetFields(), result.GetMetadata()
		list := func(name string) []string { return p[name].GetListValue().GetTextValues().GetValues() }
		found[i] = object{
			Key: p["key"].GetTextValue(), Digest: p["digest"].GetTextValue(), Summary: p["summary"].GetTextValue(), Source: p["source"].GetTextValue(),
			Tags: list("tags"), Fixed: p["fixed"].GetNumberValue(), Pending: list("pending"),
			id: meta.GetId(), distance: float64(meta.GetDistance()), vector: make([]float32, len(meta.GetVectorBytes())/4),
		}
		if _, err := binary.Decode(meta.GetVectorBytes(), binary.LittleEndian, found[i].vector); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func property(name string) *pb.FilterTarget {
	return &pb.FilterTarget{Target: &pb.FilterTarget_Property{Property: name}}
}

func oneOf(name string, values ...string) *pb.Filters {
	return &pb.Filters{
		Target: property(name), Operator: pb.Filters_OPERATOR_CONTAINS_ANY,
		TestValue: &pb.Filters_ValueTextArray{ValueTextArray: &pb.TextArray{Values: values}},
	}
}

func below(name string, value float64) *pb.Filters {
	return &pb.Filters{Target: property(name), Operator: pb.Filters_OPERATOR_LESS_THAN, TestValue: &pb.Filters_ValueNumber{ValueNumber: value}}
}
