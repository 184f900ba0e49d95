version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  except:
    # Enum values are what users read in JSON: PROXY, not ROUTING_PROXY.
    - ENUM_VALUE_PREFIX
    - ENUM_ZERO_VALUE_SUFFIX
    # The files sit side by side, and stat.proto keeps Knative's package name.
    - PACKAGE_DIRECTORY_MATCH
    - DIRECTORY_SAME_PACKAGE
  ignore_only:
    PACKAGE_VERSION_SUFFIX:
      - proto/stat.proto
breaking:
  use:
    - FILE
