version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    # Both calls take the same request on purpose.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - FILE
