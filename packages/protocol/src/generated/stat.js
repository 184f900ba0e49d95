/*eslint-disable block-scoped-var, id-length, no-control-regex, no-magic-numbers, no-prototype-builtins, no-redeclare, no-shadow, no-var, sort-vars*/
import $protobuf from "protobufjs/minimal.js";

// Common aliases
const $Reader = $protobuf.Reader, $Writer = $protobuf.Writer, $util = $protobuf.util;

// Exported root namespace
const $root = $protobuf.roots["stat"] || ($protobuf.roots["stat"] = {});

export const metrics = $root.metrics = (() => {

    /**
     * Namespace metrics.
     * @exports metrics
     * @namespace
     */
    const metrics = {};

    metrics.Stat = (function() {

        /**
         * Properties of a Stat.
         * @memberof metrics
         * @interface IStat
         * @property {string|null} [podName] Stat podName
         * @property {number|null} [averageConcurrentRequests] Stat averageConcurrentRequests
         * @property {number|null} [averageProxiedConcurrentRequests] Stat averageProxiedConcurrentRequests
         * @property {number|null} [requestCount] Stat requestCount
         * @property {number|null} [proxiedRequestCount] Stat proxiedRequestCount
         * @property {number|null} [processUptime] Stat processUptime
         * @property {number|null} [timestamp] Stat timestamp
         * @property {metrics.Stat.Source|null} [source] Stat source
         * @property {number|null} [periodMs] Stat periodMs
         * @property {number|null} [sequence] Stat sequence
         * @property {number|null} [runningRequests] Stat runningRequests
         * @property {number|null} [queuedRequests] Stat queuedRequests
         * @property {number|null} [averageQueuedRequests] Stat averageQueuedRequests
         * @property {number|null} [completedCount] Stat completedCount
         * @property {number|null} [meanServiceSeconds] Stat meanServiceSeconds
         * @property {number|null} [rejectedCount] Stat rejectedCount
         * @property {boolean|null} [draining] Stat draining
         * @property {string|null} [instanceId] Stat instanceId
         * @property {boolean|null} [surge] Stat surge
         * @property {string|null} [queueError] Stat queueError
         * @property {boolean|null} [queueArrivalsKnown] Stat queueArrivalsKnown
         * @property {boolean|null} [queueCompletionsKnown] Stat queueCompletionsKnown
         * @property {number|null} [failedCount] Stat failedCount
         * @property {number|null} [meanFailedSeconds] Stat meanFailedSeconds
         * @property {number|null} [abandonedCount] Stat abandonedCount
         * @property {Array.<number>|null} [latencyCounts] Stat latencyCounts
         * @property {string|null} [label] Stat label
         * @property {number|null} [value] Stat value
         * @property {boolean|null} [valueKnown] Stat valueKnown
         * @property {string|null} [valueError] Stat valueError
         * @property {metrics.IUsage|null} [usage] Stat usage
         * @property {metrics.IQueueState|null} [queueState] Stat queueState
         */

        /**
         * Constructs a new Stat.
         * @memberof metrics
         * @classdesc Represents a Stat.
         * @implements IStat
         * @constructor
         * @param {metrics.IStat=} [properties] Properties to set
         */
        function Stat(properties) {
            this.latencyCounts = [];
            if (properties)
                for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                    if (properties[keys[i]] != null && keys[i] !== "__proto__")
                        this[keys[i]] = properties[keys[i]];
        }

        /**
         * Stat podName.
         * @member {string} podName
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.podName = "";

        /**
         * Stat averageConcurrentRequests.
         * @member {number} averageConcurrentRequests
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.averageConcurrentRequests = 0;

        /**
         * Stat averageProxiedConcurrentRequests.
         * @member {number} averageProxiedConcurrentRequests
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.averageProxiedConcurrentRequests = 0;

        /**
         * Stat requestCount.
         * @member {number} requestCount
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.requestCount = 0;

        /**
         * Stat proxiedRequestCount.
         * @member {number} proxiedRequestCount
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.proxiedRequestCount = 0;

        /**
         * Stat processUptime.
         * @member {number} processUptime
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.processUptime = 0;

        /**
         * Stat timestamp.
         * @member {number} timestamp
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.timestamp = $util.Long ? $util.Long.fromBits(0,0,false) : 0;

        /**
         * Stat source.
         * @member {metrics.Stat.Source} source
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.source = 0;

        /**
         * Stat periodMs.
         * @member {number} periodMs
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.periodMs = 0;

        /**
         * Stat sequence.
         * @member {number} sequence
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.sequence = 0;

        /**
         * Stat runningRequests.
         * @member {number} runningRequests
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.runningRequests = 0;

        /**
         * Stat queuedRequests.
         * @member {number} queuedRequests
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.queuedRequests = 0;

        /**
         * Stat averageQueuedRequests.
         * @member {number} averageQueuedRequests
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.averageQueuedRequests = 0;

        /**
         * Stat completedCount.
         * @member {number} completedCount
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.completedCount = 0;

        /**
         * Stat meanServiceSeconds.
         * @member {number} meanServiceSeconds
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.meanServiceSeconds = 0;

        /**
         * Stat rejectedCount.
         * @member {number} rejectedCount
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.rejectedCount = 0;

        /**
         * Stat draining.
         * @member {boolean} draining
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.draining = false;

        /**
         * Stat instanceId.
         * @member {string} instanceId
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.instanceId = "";

        /**
         * Stat surge.
         * @member {boolean} surge
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.surge = false;

        /**
         * Stat queueError.
         * @member {string} queueError
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.queueError = "";

        /**
         * Stat queueArrivalsKnown.
         * @member {boolean} queueArrivalsKnown
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.queueArrivalsKnown = false;

        /**
         * Stat queueCompletionsKnown.
         * @member {boolean} queueCompletionsKnown
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.queueCompletionsKnown = false;

        /**
         * Stat failedCount.
         * @member {number} failedCount
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.failedCount = 0;

        /**
         * Stat meanFailedSeconds.
         * @member {number} meanFailedSeconds
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.meanFailedSeconds = 0;

        /**
         * Stat abandonedCount.
         * @member {number} abandonedCount
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.abandonedCount = 0;

        /**
         * Stat latencyCounts.
         * @member {Array.<number>} latencyCounts
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.latencyCounts = $util.emptyArray;

        /**
         * Stat label.
         * @member {string} label
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.label = "";

        /**
         * Stat value.
         * @member {number} value
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.value = 0;

        /**
         * Stat valueKnown.
         * @member {boolean} valueKnown
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.valueKnown = false;

        /**
         * Stat valueError.
         * @member {string} valueError
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.valueError = "";

        /**
         * Stat usage.
         * @member {metrics.IUsage|null|undefined} usage
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.usage = null;

        /**
         * Stat queueState.
         * @member {metrics.IQueueState|null|undefined} queueState
         * @memberof metrics.Stat
         * @instance
         */
        Stat.prototype.queueState = null;

        /**
         * Encodes the specified Stat message. Does not implicitly {@link metrics.Stat.verify|verify} messages.
         * @function encode
         * @memberof metrics.Stat
         * @static
         * @param {metrics.IStat} message Stat message or plain object to encode
         * @param {$protobuf.Writer} [writer] Writer to encode to
         * @returns {$protobuf.Writer} Writer
         */
        Stat.encode = function encode(message, writer, q) {
            if (!writer)
                writer = $Writer.create();
            if (q === undefined)
                q = 0;
            if (q > $util.recursionLimit)
                throw Error("max depth exceeded");
            if (message.podName != null && Object.hasOwnProperty.call(message, "podName"))
                writer.uint32(/* id 1, wireType 2 =*/10).string(message.podName);
            if (message.averageConcurrentRequests != null && Object.hasOwnProperty.call(message, "averageConcurrentRequests"))
                writer.uint32(/* id 2, wireType 1 =*/17).double(message.averageConcurrentRequests);
            if (message.averageProxiedConcurrentRequests != null && Object.hasOwnProperty.call(message, "averageProxiedConcurrentRequests"))
                writer.uint32(/* id 3, wireType 1 =*/25).double(message.averageProxiedConcurrentRequests);
            if (message.requestCount != null && Object.hasOwnProperty.call(message, "requestCount"))
                writer.uint32(/* id 4, wireType 1 =*/33).double(message.requestCount);
            if (message.proxiedRequestCount != null && Object.hasOwnProperty.call(message, "proxiedRequestCount"))
                writer.uint32(/* id 5, wireType 1 =*/41).double(message.proxiedRequestCount);
            if (message.processUptime != null && Object.hasOwnProperty.call(message, "processUptime"))
                writer.uint32(/* id 6, wireType 1 =*/49).double(message.processUptime);
            if (message.timestamp != null && Object.hasOwnProperty.call(message, "timestamp"))
                writer.uint32(/* id 7, wireType 0 =*/56).int64(message.timestamp);
            if (message.source != null && Object.hasOwnProperty.call(message, "source"))
                writer.uint32(/* id 100, wireType 0 =*/800).int32(message.source);
            if (message.periodMs != null && Object.hasOwnProperty.call(message, "periodMs"))
                writer.uint32(/* id 101, wireType 0 =*/808).uint32(message.periodMs);
            if (message.sequence != null && Object.hasOwnProperty.call(message, "sequence"))
                writer.uint32(/* id 102, wireType 0 =*/816).uint32(message.sequence);
            if (message.runningRequests != null && Object.hasOwnProperty.call(message, "runningRequests"))
                writer.uint32(/* id 103, wireType 0 =*/824).uint32(message.runningRequests);
            if (message.queuedRequests != null && Object.hasOwnProperty.call(message, "queuedRequests"))
                writer.uint32(/* id 104, wireType 0 =*/832).uint32(message.queuedRequests);
            if (message.averageQueuedRequests != null && Object.hasOwnProperty.call(message, "averageQueuedRequests"))
                writer.uint32(/* id 105, wireType 1 =*/841).double(message.averageQueuedRequests);
            if (message.completedCount != null && Object.hasOwnProperty.call(message, "completedCount"))
                writer.uint32(/* id 106, wireType 1 =*/849).double(message.completedCount);
            if (message.meanServiceSeconds != null && Object.hasOwnProperty.call(message, "meanServiceSeconds"))
                writer.uint32(/* id 107, wireType 1 =*/857).double(message.meanServiceSeconds);
            if (message.rejectedCount != null && Object.hasOwnProperty.call(message, "rejectedCount"))
                writer.uint32(/* id 108, wireType 1 =*/865).double(message.rejectedCount);
            if (message.draining != null && Object.hasOwnProperty.call(message, "draining"))
                writer.uint32(/* id 109, wireType 0 =*/872).bool(message.draining);
            if (message.instanceId != null && Object.hasOwnProperty.call(message, "instanceId"))
                writer.uint32(/* id 110, wireType 2 =*/882).string(message.instanceId);
            if (message.surge != null && Object.hasOwnProperty.call(message, "surge"))
                writer.uint32(/* id 111, wireType 0 =*/888).bool(message.surge);
            if (message.queueError != null && Object.hasOwnProperty.call(message, "queueError"))
                writer.uint32(/* id 112, wireType 2 =*/898).string(message.queueError);
            if (message.queueArrivalsKnown != null && Object.hasOwnProperty.call(message, "queueArrivalsKnown"))
                writer.uint32(/* id 113, wireType 0 =*/904).bool(message.queueArrivalsKnown);
            if (message.queueCompletionsKnown != null && Object.hasOwnProperty.call(message, "queueCompletionsKnown"))
                writer.uint32(/* id 114, wireType 0 =*/912).bool(message.queueCompletionsKnown);
            if (message.failedCount != null && Object.hasOwnProperty.call(message, "failedCount"))
                writer.uint32(/* id 115, wireType 1 =*/921).double(message.failedCount);
            if (message.meanFailedSeconds != null && Object.hasOwnProperty.call(message, "meanFailedSeconds"))
                writer.uint32(/* id 116, wireType 1 =*/929).double(message.meanFailedSeconds);
            if (message.abandonedCount != null && Object.hasOwnProperty.call(message, "abandonedCount"))
                writer.uint32(/* id 117, wireType 1 =*/937).double(message.abandonedCount);
            if (message.latencyCounts != null && message.latencyCounts.length) {
                writer.uint32(/* id 118, wireType 2 =*/946).fork();
                for (let i = 0; i < message.latencyCounts.length; ++i)
                    writer.uint32(message.latencyCounts[i]);
                writer.ldelim();
            }
            if (message.label != null && Object.hasOwnProperty.call(message, "label"))
                writer.uint32(/* id 119, wireType 2 =*/954).string(message.label);
            if (message.value != null && Object.hasOwnProperty.call(message, "value"))
                writer.uint32(/* id 120, wireType 1 =*/961).double(message.value);
            if (message.valueKnown != null && Object.hasOwnProperty.call(message, "valueKnown"))
                writer.uint32(/* id 121, wireType 0 =*/968).bool(message.valueKnown);
            if (message.valueError != null && Object.hasOwnProperty.call(message, "valueError"))
                writer.uint32(/* id 122, wireType 2 =*/978).string(message.valueError);
            if (message.usage != null && Object.hasOwnProperty.call(message, "usage"))
                $root.metrics.Usage.encode(message.usage, writer.uint32(/* id 123, wireType 2 =*/986).fork(), q + 1).ldelim();
            if (message.queueState != null && Object.hasOwnProperty.call(message, "queueState"))
                $root.metrics.QueueState.encode(message.queueState, writer.uint32(/* id 130, wireType 2 =*/1042).fork(), q + 1).ldelim();
            return writer;
        };

        /**
         * Decodes a Stat message from the specified reader or buffer.
         * @function decode
         * @memberof metrics.Stat
         * @static
         * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
         * @param {number} [length] Message length if known beforehand
         * @returns {metrics.Stat} Stat
         * @throws {Error} If the payload is not a reader or valid buffer
         * @throws {$protobuf.util.ProtocolError} If required fields are missing
         */
        Stat.decode = function decode(reader, length, error, long) {
            if (!(reader instanceof $Reader))
                reader = $Reader.create(reader);
            if (long === undefined)
                long = 0;
            if (long > $Reader.recursionLimit)
                throw Error("maximum nesting depth exceeded");
            let end, message;
            if (length === undefined)
                end = reader.len;
            else {
                end = reader.pos + length;
                if (end > reader.len)
                    throw RangeError("index out of range");
                length = reader.len;
                reader.len = end;
            }
            message = new $root.metrics.Stat();
            while (reader.pos < end) {
                let tag = reader.uint32();
                if (tag === error)
                    break;
                switch (tag >>> 3) {
                case 1: {
                        message.podName = reader.string();
                        break;
                    }
                case 2: {
                        message.averageConcurrentRequests = reader.double();
                        break;
                    }
                case 3: {
                        message.averageProxiedConcurrentRequests = reader.double();
                        break;
                    }
                case 4: {
                        message.requestCount = reader.double();
                        break;
                    }
                case 5: {
                        message.proxiedRequestCount = reader.double();
                        break;
                    }
                case 6: {
                        message.processUptime = reader.double();
                        break;
                    }
                case 7: {
                        message.timestamp = reader.int64();
                        break;
                    }
                case 100: {
                        message.source = reader.int32();
                        break;
                    }
                case 101: {
                        message.periodMs = reader.uint32();
                        break;
                    }
                case 102: {
                        message.sequence = reader.uint32();
                        break;
                    }
                case 103: {
                        message.runningRequests = reader.uint32();
                        break;
                    }
                case 104: {
                        message.queuedRequests = reader.uint32();
                        break;
                    }
                case 105: {
                        message.averageQueuedRequests = reader.double();
                        break;
                    }
                case 106: {
                        message.completedCount = reader.double();
                        break;
                    }
                case 107: {
                        message.meanServiceSeconds = reader.double();
                        break;
                    }
                case 108: {
                        message.rejectedCount = reader.double();
                        break;
                    }
                case 109: {
                        message.draining = reader.bool();
                        break;
                    }
                case 110: {
                        message.instanceId = reader.string();
                        break;
                    }
                case 111: {
                        message.surge = reader.bool();
                        break;
                    }
                case 112: {
                        message.queueError = reader.string();
                        break;
                    }
                case 113: {
                        message.queueArrivalsKnown = reader.bool();
                        break;
                    }
                case 114: {
                        message.queueCompletionsKnown = reader.bool();
                        break;
                    }
                case 115: {
                        message.failedCount = reader.double();
                        break;
                    }
                case 116: {
                        message.meanFailedSeconds = reader.double();
                        break;
                    }
                case 117: {
                        message.abandonedCount = reader.double();
                        break;
                    }
                case 118: {
                        if (!(message.latencyCounts && message.latencyCounts.length))
                            message.latencyCounts = [];
                        if ((tag & 7) === 2) {
                            let end2 = reader.uint32() + reader.pos;
                            if (end2 > reader.len)
                                throw RangeError("index out of range");
                            reader.len = end2;
                            while (reader.pos < end2)
                                message.latencyCounts.push(reader.uint32());
                            if (reader.pos !== end2)
                                throw RangeError("index out of range");
                            reader.len = end;
                        } else
                            message.latencyCounts.push(reader.uint32());
                        break;
                    }
                case 119: {
                        message.label = reader.string();
                        break;
                    }
                case 120: {
                        message.value = reader.double();
                        break;
                    }
                case 121: {
                        message.valueKnown = reader.bool();
                        break;
                    }
                case 122: {
                        message.valueError = reader.string();
                        break;
                    }
                case 123: {
                        message.usage = $root.metrics.Usage.decode(reader, reader.uint32(), undefined, long + 1);
                        break;
                    }
                case 130: {
                        message.queueState = $root.metrics.QueueState.decode(reader, reader.uint32(), undefined, long + 1);
                        break;
                    }
                default:
                    reader.skipType(tag & 7, long);
                    break;
                }
            }
            if (length !== undefined) {
                if (reader.pos !== end)
                    throw RangeError("index out of range");
                reader.len = length;
            }
            return message;
        };

        /**
         * Source enum.
         * @name metrics.Stat.Source
         * @enum {number}
         * @property {number} SIDECAR=0 SIDECAR value
         * @property {number} ACTIVATOR=1 ACTIVATOR value
         * @property {number} QUEUE=2 QUEUE value
         * @property {number} QUERY=3 QUERY value
         * @property {number} RESOURCE=4 RESOURCE value
         */
        Stat.Source = (function() {
            const valuesById = {}, values = Object.create(valuesById);
            values[valuesById[0] = "SIDECAR"] = 0;
            values[valuesById[1] = "ACTIVATOR"] = 1;
            values[valuesById[2] = "QUEUE"] = 2;
            values[valuesById[3] = "QUERY"] = 3;
            values[valuesById[4] = "RESOURCE"] = 4;
            return values;
        })();

        return Stat;
    })();

    metrics.Usage = (function() {

        /**
         * Properties of a Usage.
         * @memberof metrics
         * @interface IUsage
         * @property {number|null} [used] Usage used
         * @property {number|null} [measuredPods] Usage measuredPods
         * @property {number|null} [measuredRequested] Usage measuredRequested
         * @property {number|null} [missingPods] Usage missingPods
         * @property {number|null} [missingRequested] Usage missingRequested
         * @property {number|null} [unreadyPods] Usage unreadyPods
         * @property {number|null} [unreadyRequested] Usage unreadyRequested
         */

        /**
         * Constructs a new Usage.
         * @memberof metrics
         * @classdesc Represents a Usage.
         * @implements IUsage
         * @constructor
         * @param {metrics.IUsage=} [properties] Properties to set
         */
        function Usage(properties) {
            if (properties)
                for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                    if (properties[keys[i]] != null && keys[i] !== "__proto__")
                        this[keys[i]] = properties[keys[i]];
        }

        /**
         * Usage used.
         * @member {number} used
         * @memberof metrics.Usage
         * @instance
         */
        Usage.prototype.used = 0;

        /**
         * Usage measuredPods.
         * @member {number} measuredPods
         * @memberof metrics.Usage
         * @instance
         */
        Usage.prototype.measuredPods = 0;

        /**
         * Usage measuredRequested.
         * @member {number} measuredRequested
         * @memberof metrics.Usage
         * @instance
         */
        Usage.prototype.measuredRequested = 0;

        /**
         * Usage missingPods.
         * @member {number} missingPods
         * @memberof metrics.Usage
         * @instance
         */
        Usage.prototype.missingPods = 0;

        /**
         * Usage missingRequested.
         * @member {number} missingRequested
         * @memberof metrics.Usage
         * @instance
         */
        Usage.prototype.missingRequested = 0;

        /**
         * Usage unreadyPods.
         * @member {number} unreadyPods
         * @memberof metrics.Usage
         * @instance
         */
        Usage.prototype.unreadyPods = 0;

        /**
         * Usage unreadyRequested.
         * @member {number} unreadyRequested
         * @memberof metrics.Usage
         * @instance
         */
        Usage.prototype.unreadyRequested = 0;

        /**
         * Encodes the specified Usage message. Does not implicitly {@link metrics.Usage.verify|verify} messages.
         * @function encode
         * @memberof metrics.Usage
         * @static
         * @param {metrics.IUsage} message Usage message or plain object to encode
         * @param {$protobuf.Writer} [writer] Writer to encode to
         * @returns {$protobuf.Writer} Writer
         */
        Usage.encode = function encode(message, writer, q) {
            if (!writer)
                writer = $Writer.create();
            if (q === undefined)
                q = 0;
            if (q > $util.recursionLimit)
                throw Error("max depth exceeded");
            if (message.used != null && Object.hasOwnProperty.call(message, "used"))
                writer.uint32(/* id 1, wireType 1 =*/9).double(message.used);
            if (message.measuredPods != null && Object.hasOwnProperty.call(message, "measuredPods"))
                writer.uint32(/* id 2, wireType 0 =*/16).uint32(message.measuredPods);
            if (message.measuredRequested != null && Object.hasOwnProperty.call(message, "measuredRequested"))
                writer.uint32(/* id 3, wireType 1 =*/25).double(message.measuredRequested);
            if (message.missingPods != null && Object.hasOwnProperty.call(message, "missingPods"))
                writer.uint32(/* id 4, wireType 0 =*/32).uint32(message.missingPods);
            if (message.missingRequested != null && Object.hasOwnProperty.call(message, "missingRequested"))
                writer.uint32(/* id 5, wireType 1 =*/41).double(message.missingRequested);
            if (message.unreadyPods != null && Object.hasOwnProperty.call(message, "unreadyPods"))
                writer.uint32(/* id 6, wireType 0 =*/48).uint32(message.unreadyPods);
            if (message.unreadyRequested != null && Object.hasOwnProperty.call(message, "unreadyRequested"))
                writer.uint32(/* id 7, wireType 1 =*/57).double(message.unreadyRequested);
            return writer;
        };

        /**
         * Decodes a Usage message from the specified reader or buffer.
         * @function decode
         * @memberof metrics.Usage
         * @static
         * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
         * @param {number} [length] Message length if known beforehand
         * @returns {metrics.Usage} Usage
         * @throws {Error} If the payload is not a reader or valid buffer
         * @throws {$protobuf.util.ProtocolError} If required fields are missing
         */
        Usage.decode = function decode(reader, length, error, long) {
            if (!(reader instanceof $Reader))
                reader = $Reader.create(reader);
            if (long === undefined)
                long = 0;
            if (long > $Reader.recursionLimit)
                throw Error("maximum nesting depth exceeded");
            let end, message;
            if (length === undefined)
                end = reader.len;
            else {
                end = reader.pos + length;
                if (end > reader.len)
                    throw RangeError("index out of range");
                length = reader.len;
                reader.len = end;
            }
            message = new $root.metrics.Usage();
            while (reader.pos < end) {
                let tag = reader.uint32();
                if (tag === error)
                    break;
                switch (tag >>> 3) {
                case 1: {
                        message.used = reader.double();
                        break;
                    }
                case 2: {
                        message.measuredPods = reader.uint32();
                        break;
                    }
                case 3: {
                        message.measuredRequested = reader.double();
                        break;
                    }
                case 4: {
                        message.missingPods = reader.uint32();
                        break;
                    }
                case 5: {
                        message.missingRequested = reader.double();
                        break;
                    }
                case 6: {
                        message.unreadyPods = reader.uint32();
                        break;
                    }
                case 7: {
                        message.unreadyRequested = reader.double();
                        break;
                    }
                default:
                    reader.skipType(tag & 7, long);
                    break;
                }
            }
            if (length !== undefined) {
                if (reader.pos !== end)
                    throw RangeError("index out of range");
                reader.len = length;
            }
            return message;
        };

        return Usage;
    })();

    metrics.QueueState = (function() {

        /**
         * Properties of a QueueState.
         * @memberof metrics
         * @interface IQueueState
         * @property {boolean|null} [inFlightHidden] QueueState inFlightHidden
         * @property {boolean|null} [inFlightMayWait] QueueState inFlightMayWait
         * @property {number|null} [ackWaitMs] QueueState ackWaitMs
         * @property {number|null} [idleWorkers] QueueState idleWorkers
         * @property {boolean|null} [changed] QueueState changed
         * @property {string|null} [limit] QueueState limit
         * @property {number|null} [mostWorkers] QueueState mostWorkers
         */

        /**
         * Constructs a new QueueState.
         * @memberof metrics
         * @classdesc Represents a QueueState.
         * @implements IQueueState
         * @constructor
         * @param {metrics.IQueueState=} [properties] Properties to set
         */
        function QueueState(properties) {
            if (properties)
                for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                    if (properties[keys[i]] != null && keys[i] !== "__proto__")
                        this[keys[i]] = properties[keys[i]];
        }

        /**
         * QueueState inFlightHidden.
         * @member {boolean} inFlightHidden
         * @memberof metrics.QueueState
         * @instance
         */
        QueueState.prototype.inFlightHidden = false;

        /**
         * QueueState inFlightMayWait.
         * @member {boolean} inFlightMayWait
         * @memberof metrics.QueueState
         * @instance
         */
        QueueState.prototype.inFlightMayWait = false;

        /**
         * QueueState ackWaitMs.
         * @member {number} ackWaitMs
         * @memberof metrics.QueueState
         * @instance
         */
        QueueState.prototype.ackWaitMs = 0;

        /**
         * QueueState idleWorkers.
         * @member {number} idleWorkers
         * @memberof metrics.QueueState
         * @instance
         */
        QueueState.prototype.idleWorkers = 0;

        /**
         * QueueState changed.
         * @member {boolean} changed
         * @memberof metrics.QueueState
         * @instance
         */
        QueueState.prototype.changed = false;

        /**
         * QueueState limit.
         * @member {string} limit
         * @memberof metrics.QueueState
         * @instance
         */
        QueueState.prototype.limit = "";

        /**
         * QueueState mostWorkers.
         * @member {number} mostWorkers
         * @memberof metrics.QueueState
         * @instance
         */
        QueueState.prototype.mostWorkers = 0;

        /**
         * Encodes the specified QueueState message. Does not implicitly {@link metrics.QueueState.verify|verify} messages.
         * @function encode
         * @memberof metrics.QueueState
         * @static
         * @param {metrics.IQueueState} message QueueState message or plain object to encode
         * @param {$protobuf.Writer} [writer] Writer to encode to
         * @returns {$protobuf.Writer} Writer
         */
        QueueState.encode = function encode(message, writer, q) {
            if (!writer)
                writer = $Writer.create();
            if (q === undefined)
                q = 0;
            if (q > $util.recursionLimit)
                throw Error("max depth exceeded");
            if (message.inFlightHidden != null && Object.hasOwnProperty.call(message, "inFlightHidden"))
                writer.uint32(/* id 1, wireType 0 =*/8).bool(message.inFlightHidden);
            if (message.inFlightMayWait != null && Object.hasOwnProperty.call(message, "inFlightMayWait"))
                writer.uint32(/* id 2, wireType 0 =*/16).bool(message.inFlightMayWait);
            if (message.ackWaitMs != null && Object.hasOwnProperty.call(message, "ackWaitMs"))
                writer.uint32(/* id 3, wireType 0 =*/24).uint32(message.ackWaitMs);
            if (message.idleWorkers != null && Object.hasOwnProperty.call(message, "idleWorkers"))
                writer.uint32(/* id 4, wireType 0 =*/32).uint32(message.idleWorkers);
            if (message.changed != null && Object.hasOwnProperty.call(message, "changed"))
                writer.uint32(/* id 5, wireType 0 =*/40).bool(message.changed);
            if (message.limit != null && Object.hasOwnProperty.call(message, "limit"))
                writer.uint32(/* id 6, wireType 2 =*/50).string(message.limit);
            if (message.mostWorkers != null && Object.hasOwnProperty.call(message, "mostWorkers"))
                writer.uint32(/* id 7, wireType 0 =*/56).uint32(message.mostWorkers);
            return writer;
        };

        /**
         * Decodes a QueueState message from the specified reader or buffer.
         * @function decode
         * @memberof metrics.QueueState
         * @static
         * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
         * @param {number} [length] Message length if known beforehand
         * @returns {metrics.QueueState} QueueState
         * @throws {Error} If the payload is not a reader or valid buffer
         * @throws {$protobuf.util.ProtocolError} If required fields are missing
         */
        QueueState.decode = function decode(reader, length, error, long) {
            if (!(reader instanceof $Reader))
                reader = $Reader.create(reader);
            if (long === undefined)
                long = 0;
            if (long > $Reader.recursionLimit)
                throw Error("maximum nesting depth exceeded");
            let end, message;
            if (length === undefined)
                end = reader.len;
            else {
                end = reader.pos + length;
                if (end > reader.len)
                    throw RangeError("index out of range");
                length = reader.len;
                reader.len = end;
            }
            message = new $root.metrics.QueueState();
            while (reader.pos < end) {
                let tag = reader.uint32();
                if (tag === error)
                    break;
                switch (tag >>> 3) {
                case 1: {
                        message.inFlightHidden = reader.bool();
                        break;
                    }
                case 2: {
                        message.inFlightMayWait = reader.bool();
                        break;
                    }
                case 3: {
                        message.ackWaitMs = reader.uint32();
                        break;
                    }
                case 4: {
                        message.idleWorkers = reader.uint32();
                        break;
                    }
                case 5: {
                        message.changed = reader.bool();
                        break;
                    }
                case 6: {
                        message.limit = reader.string();
                        break;
                    }
                case 7: {
                        message.mostWorkers = reader.uint32();
                        break;
                    }
                default:
                    reader.skipType(tag & 7, long);
                    break;
                }
            }
            if (length !== undefined) {
                if (reader.pos !== end)
                    throw RangeError("index out of range");
                reader.len = length;
            }
            return message;
        };

        return QueueState;
    })();

    metrics.WireStatMessage = (function() {

        /**
         * Properties of a WireStatMessage.
         * @memberof metrics
         * @interface IWireStatMessage
         * @property {string|null} [namespace] WireStatMessage namespace
         * @property {string|null} [name] WireStatMessage name
         * @property {metrics.IStat|null} [stat] WireStatMessage stat
         * @property {Uint8Array|null} [signature] WireStatMessage signature
         */

        /**
         * Constructs a new WireStatMessage.
         * @memberof metrics
         * @classdesc Represents a WireStatMessage.
         * @implements IWireStatMessage
         * @constructor
         * @param {metrics.IWireStatMessage=} [properties] Properties to set
         */
        function WireStatMessage(properties) {
            if (properties)
                for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                    if (properties[keys[i]] != null && keys[i] !== "__proto__")
                        this[keys[i]] = properties[keys[i]];
        }

        /**
         * WireStatMessage namespace.
         * @member {string} namespace
         * @memberof metrics.WireStatMessage
         * @instance
         */
        WireStatMessage.prototype.namespace = "";

        /**
         * WireStatMessage name.
         * @member {string} name
         * @memberof metrics.WireStatMessage
         * @instance
         */
        WireStatMessage.prototype.name = "";

        /**
         * WireStatMessage stat.
         * @member {metrics.IStat|null|undefined} stat
         * @memberof metrics.WireStatMessage
         * @instance
         */
        WireStatMessage.prototype.stat = null;

        /**
         * WireStatMessage signature.
         * @member {Uint8Array} signature
         * @memberof metrics.WireStatMessage
         * @instance
         */
        WireStatMessage.prototype.signature = $util.newBuffer([]);

        /**
         * Encodes the specified WireStatMessage message. Does not implicitly {@link metrics.WireStatMessage.verify|verify} messages.
         * @function encode
         * @memberof metrics.WireStatMessage
         * @static
         * @param {metrics.IWireStatMessage} message WireStatMessage message or plain object to encode
         * @param {$protobuf.Writer} [writer] Writer to encode to
         * @returns {$protobuf.Writer} Writer
         */
        WireStatMessage.encode = function encode(message, writer, q) {
            if (!writer)
                writer = $Writer.create();
            if (q === undefined)
                q = 0;
            if (q > $util.recursionLimit)
                throw Error("max depth exceeded");
            if (message.namespace != null && Object.hasOwnProperty.call(message, "namespace"))
                writer.uint32(/* id 1, wireType 2 =*/10).string(message.namespace);
            if (message.name != null && Object.hasOwnProperty.call(message, "name"))
                writer.uint32(/* id 2, wireType 2 =*/18).string(message.name);
            if (message.stat != null && Object.hasOwnProperty.call(message, "stat"))
                $root.metrics.Stat.encode(message.stat, writer.uint32(/* id 3, wireType 2 =*/26).fork(), q + 1).ldelim();
            if (message.signature != null && Object.hasOwnProperty.call(message, "signature"))
                writer.uint32(/* id 100, wireType 2 =*/802).bytes(message.signature);
            return writer;
        };

        /**
         * Decodes a WireStatMessage message from the specified reader or buffer.
         * @function decode
         * @memberof metrics.WireStatMessage
         * @static
         * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
         * @param {number} [length] Message length if known beforehand
         * @returns {metrics.WireStatMessage} WireStatMessage
         * @throws {Error} If the payload is not a reader or valid buffer
         * @throws {$protobuf.util.ProtocolError} If required fields are missing
         */
        WireStatMessage.decode = function decode(reader, length, error, long) {
            if (!(reader instanceof $Reader))
                reader = $Reader.create(reader);
            if (long === undefined)
                long = 0;
            if (long > $Reader.recursionLimit)
                throw Error("maximum nesting depth exceeded");
            let end, message;
            if (length === undefined)
                end = reader.len;
            else {
                end = reader.pos + length;
                if (end > reader.len)
                    throw RangeError("index out of range");
                length = reader.len;
                reader.len = end;
            }
            message = new $root.metrics.WireStatMessage();
            while (reader.pos < end) {
                let tag = reader.uint32();
                if (tag === error)
                    break;
                switch (tag >>> 3) {
                case 1: {
                        message.namespace = reader.string();
                        break;
                    }
                case 2: {
                        message.name = reader.string();
                        break;
                    }
                case 3: {
                        message.stat = $root.metrics.Stat.decode(reader, reader.uint32(), undefined, long + 1);
                        break;
                    }
                case 100: {
                        message.signature = reader.bytes();
                        break;
                    }
                default:
                    reader.skipType(tag & 7, long);
                    break;
                }
            }
            if (length !== undefined) {
                if (reader.pos !== end)
                    throw RangeError("index out of range");
                reader.len = length;
            }
            return message;
        };

        return WireStatMessage;
    })();

    metrics.WireStatMessages = (function() {

        /**
         * Properties of a WireStatMessages.
         * @memberof metrics
         * @interface IWireStatMessages
         * @property {Array.<metrics.IWireStatMessage>|null} [messages] WireStatMessages messages
         */

        /**
         * Constructs a new WireStatMessages.
         * @memberof metrics
         * @classdesc Represents a WireStatMessages.
         * @implements IWireStatMessages
         * @constructor
         * @param {metrics.IWireStatMessages=} [properties] Properties to set
         */
        function WireStatMessages(properties) {
            this.messages = [];
            if (properties)
                for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                    if (properties[keys[i]] != null && keys[i] !== "__proto__")
                        this[keys[i]] = properties[keys[i]];
        }

        /**
         * WireStatMessages messages.
         * @member {Array.<metrics.IWireStatMessage>} messages
         * @memberof metrics.WireStatMessages
         * @instance
         */
        WireStatMessages.prototype.messages = $util.emptyArray;

        /**
         * Encodes the specified WireStatMessages message. Does not implicitly {@link metrics.WireStatMessages.verify|verify} messages.
         * @function encode
         * @memberof metrics.WireStatMessages
         * @static
         * @param {metrics.IWireStatMessages} message WireStatMessages message or plain object to encode
         * @param {$protobuf.Writer} [writer] Writer to encode to
         * @returns {$protobuf.Writer} Writer
         */
        WireStatMessages.encode = function encode(message, writer, q) {
            if (!writer)
                writer = $Writer.create();
            if (q === undefined)
                q = 0;
            if (q > $util.recursionLimit)
                throw Error("max depth exceeded");
            if (message.messages != null && message.messages.length)
                for (let i = 0; i < message.messages.length; ++i)
                    $root.metrics.WireStatMessage.encode(message.messages[i], writer.uint32(/* id 1, wireType 2 =*/10).fork(), q + 1).ldelim();
            return writer;
        };

        /**
         * Decodes a WireStatMessages message from the specified reader or buffer.
         * @function decode
         * @memberof metrics.WireStatMessages
         * @static
         * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
         * @param {number} [length] Message length if known beforehand
         * @returns {metrics.WireStatMessages} WireStatMessages
         * @throws {Error} If the payload is not a reader or valid buffer
         * @throws {$protobuf.util.ProtocolError} If required fields are missing
         */
        WireStatMessages.decode = function decode(reader, length, error, long) {
            if (!(reader instanceof $Reader))
                reader = $Reader.create(reader);
            if (long === undefined)
                long = 0;
            if (long > $Reader.recursionLimit)
                throw Error("maximum nesting depth exceeded");
            let end, message;
            if (length === undefined)
                end = reader.len;
            else {
                end = reader.pos + length;
                if (end > reader.len)
                    throw RangeError("index out of range");
                length = reader.len;
                reader.len = end;
            }
            message = new $root.metrics.WireStatMessages();
            while (reader.pos < end) {
                let tag = reader.uint32();
                if (tag === error)
                    break;
                switch (tag >>> 3) {
                case 1: {
                        if (!(message.messages && message.messages.length))
                            message.messages = [];
                        message.messages.push($root.metrics.WireStatMessage.decode(reader, reader.uint32(), undefined, long + 1));
                        break;
                    }
                default:
                    reader.skipType(tag & 7, long);
                    break;
                }
            }
            if (length !== undefined) {
                if (reader.pos !== end)
                    throw RangeError("index out of range");
                reader.len = length;
            }
            return message;
        };

        return WireStatMessages;
    })();

    return metrics;
})();

export { $root as default };

