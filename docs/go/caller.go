// Caller streams games to treecolor, and outlasts its restarts: go run . ADDRESS COUNT.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"

	pb "example.com/caller/gen/treecolor/v1"
)

const (
	inFlight = 500
	// It gives up after about a minute of failed calls.
	maxRetries = 300
	pause      = 200 * time.Millisecond
)

// dial opens a connection that tries to reconnect every second. By default it would wait up to two
// minutes, and miss a server that is back.
func dial(address string) (*grpc.ClientConn, error) {
	params := grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: 20 * time.Second}
	params.Backoff.MaxDelay = time.Second
	options, err := security()
	if err != nil {
		return nil, err
	}
	// This works in every grpc-go 1.x. Since 1.63 you may prefer NewClient and insecure.NewCredentials.
	return grpc.Dial(address, append(options, grpc.WithConnectParams(params))...)
}

// security uses TLS if the variable CA_FILE names an authority, and then sends the TOKEN, if any.
func security() ([]grpc.DialOption, error) {
	caFile := os.Getenv("CA_FILE")
	if caFile == "" {
		return []grpc.DialOption{grpc.WithInsecure()}, nil
	}
	tls, err := credentials.NewClientTLSFromFile(caFile, "")
	if err != nil {
		return nil, err
	}
	options := []grpc.DialOption{grpc.WithTransportCredentials(tls)}
	if token := os.Getenv("TOKEN"); token != "" {
		options = append(options, grpc.WithPerRPCCredentials(bearerToken(token)))
	}
	return options, nil
}

// bearerToken is sent with every call.
type bearerToken string

func (t bearerToken) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(t)}, nil
}

func (bearerToken) RequireTransportSecurity() bool { return true }

// solveAll calls handle with one response for each game, in order, until games is closed.
func solveAll(
	ctx context.Context,
	client pb.SolverServiceClient,
	games <-chan *pb.SolveRequest,
	handle func(*pb.SolveResponse),
) error {
	stream := gameStream{client: client, games: games, handle: handle}
	for {
		err := stream.call(ctx)
		// gRPC may report a stream that ended early as Internal, whatever status the server gave.
		isRetryable := status.Code(err) == codes.Unavailable || status.Code(err) == codes.Internal
		if !isRetryable || stream.retries == maxRetries {
			return err
		}
		stream.retries++
		time.Sleep(pause)
	}
}

// gameStream is what lasts from one call to the next.
type gameStream struct {
	client pb.SolverServiceClient
	// games is nil once it has been closed.
	games      <-chan *pb.SolveRequest
	handle     func(*pb.SolveResponse)
	unanswered []*pb.SolveRequest
	retries    int
}

// call sends the unanswered games and then new ones, until all are answered or the call fails.
func (s *gameStream) call(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	call, err := s.client.Solve(ctx)
	if err != nil {
		return err
	}

	// At most inFlight games are unanswered, so writing to these channels never blocks.
	outbox := make(chan *pb.SolveRequest, inFlight)
	inbox := make(chan received, inFlight+1)
	go send(ctx, call, outbox)
	go receive(call, inbox)
	for _, game := range s.unanswered {
		outbox <- game
	}

	for s.games != nil || len(s.unanswered) > 0 {
		games := s.games
		if len(s.unanswered) == inFlight {
			games = nil // A nil channel is never ready.
		}
		select {
		case game, isOpen := <-games:
			if isOpen {
				s.unanswered = append(s.unanswered, game)
				outbox <- game
			} else {
				s.games = nil
			}
		case next := <-inbox:
			if next.err != nil {
				return next.err
			}
			s.handle(next.response)
			s.unanswered = s.unanswered[1:]
			s.retries = 0
		}
	}

	// Ending the requests lets the server end the call with OK.
	close(outbox)
	if last := <-inbox; !errors.Is(last.err, io.EOF) {
		return last.err
	}
	return nil
}

func send(ctx context.Context, call pb.SolverService_SolveClient, outbox <-chan *pb.SolveRequest) {
	for {
		select {
		case game, isOpen := <-outbox:
			// If the call has failed, Recv gives the cause, so these errors are dropped.
			if !isOpen {
				_ = call.CloseSend()
				return
			}
			_ = call.Send(game)
		case <-ctx.Done():
			return
		}
	}
}

// received is a response, or the error that ended the call.
type received struct {
	response *pb.SolveResponse
	err      error
}

func receive(call pb.SolverService_SolveClient, inbox chan<- received) {
	for {
		response, err := call.Recv()
		inbox <- received{response, err}
		if err != nil {
			return
		}
	}
}

func exampleGames(count int) <-chan *pb.SolveRequest {
	games := make(chan *pb.SolveRequest)
	go func() {
		defer close(games)
		tree := &pb.Tree{Form: &pb.Tree_Text{Text: "[1,2,null,3]"}}
		for index := 0; index < count; index++ {
			x := []int32{1, 2, 99}[index%3]
			games <- &pb.SolveRequest{Id: fmt.Sprintf("game-%d", index), Tree: tree, X: &x}
		}
	}()
	return games
}

func printResponse(response *pb.SolveResponse) {
	if solution := response.GetSolution(); solution != nil {
		fmt.Println(response.GetId(), solution.GetSecondPlayerWins())
	} else {
		fmt.Println(response.GetId(), response.GetRejection().GetMessage())
	}
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("give an ADDRESS and a COUNT")
	}
	count, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	connection, err := dial(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()

	client := pb.NewSolverServiceClient(connection)
	if err := solveAll(context.Background(), client, exampleGames(count), printResponse); err != nil {
		log.Fatal(err)
	}
}
