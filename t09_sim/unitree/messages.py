"""The messages and topics of a G1, with Unitree's names for types and fields."""

from typing import Any

from cyclonedds.idl import make_idl_struct, types

from t09_sim.unitree.packets import Packet, make_raw_type

MODE_MACHINE = 5  # the G1 with 29 joints, revision 1.0
WEIGHT_SLOT = 29  # in `arm_sdk`, this motor's q is the blend weight
# For each motor of a hand, its place among our thumb, middle and index joints.
HAND_ORDER = {"left": [0, 1, 2, 3, 4, 5, 6], "right": [0, 1, 2, 5, 6, 3, 4]}

MOTOR_CMD = Packet("MotorCmd", mode="u1", q="f4", dq="f4", tau="f4", kp="f4", kd="f4", reserve="u4")
MOTOR_STATE = Packet(
    "MotorState",
    mode="u1",
    q="f4",
    dq="f4",
    ddq="f4",
    tau_est="f4",
    temperature=("i2", 2),
    vol="f4",
    sensor=("u4", 2),
    motorstate="u4",
    reserve=("u4", 4),
)
IMU_STATE = Packet(
    "IMUState",
    quaternion=("f4", 4),
    gyroscope=("f4", 3),
    accelerometer=("f4", 3),
    rpy=("f4", 3),
    temperature="i2",
)
LOW_CMD = Packet(
    "LowCmd",
    mode_pr="u1",
    mode_machine="u1",
    motor_cmd=(MOTOR_CMD, 35),
    reserve=("u4", 4),
    crc="u4",
)
LOW_STATE = Packet(
    "LowState",
    version=("u4", 2),
    mode_pr="u1",
    mode_machine="u1",
    tick="u4",
    imu_state=IMU_STATE,
    motor_state=(MOTOR_STATE, 35),
    wireless_remote=("u1", 40),
    reserve=("u4", 4),
    crc="u4",
)
HAND_CMD = Packet("HandCmd", ["motor_cmd"], motor_cmd=(MOTOR_CMD, 7), reserve=("u4", 4))
_PRESS_SENSOR = Packet(
    "PressSensorState", pressure=("f4", 12), temperature=("f4", 12), lost="u4", reserve="u4"
)
HAND_STATE = Packet(
    "HandState",
    ["motor_state", "press_sensor_state"],
    motor_state=(MOTOR_STATE, 7),
    press_sensor_state=(_PRESS_SENSOR, 9),
    imu_state=IMU_STATE,
    power_v="f4",
    power_a="f4",
    system_v="f4",
    device_v="f4",
    error=("u4", 2),
    reserve=("u4", 2),
)


def _struct(package: str, name: str, /, **fields: Any) -> Any:
    return make_idl_struct(name, f"{package}.msg.dds_.{name}_", fields, dataclassify=True)


_BYTES: Any = types.sequence[types.uint8]
Identity = _struct("unitree_api", "RequestIdentity", id=types.int64, api_id=types.int64)
Lease = _struct("unitree_api", "RequestLease", id=types.int64)
Policy = _struct("unitree_api", "RequestPolicy", priority=types.int32, noreply=bool)
RequestHeader = _struct(
    "unitree_api", "RequestHeader", identity=Identity, lease=Lease, policy=Policy
)
Request = _struct("unitree_api", "Request", header=RequestHeader, parameter=str, binary=_BYTES)
ResponseStatus = _struct("unitree_api", "ResponseStatus", code=types.int32)
ResponseHeader = _struct("unitree_api", "ResponseHeader", identity=Identity, status=ResponseStatus)
Response = _struct("unitree_api", "Response", header=ResponseHeader, data=str, binary=_BYTES)

# ROS encodes these two for us.
_TIME = _struct("builtin_interfaces", "Time", sec=types.int32, nanosec=types.uint32)
_HEADER = _struct("std_msgs", "Header", stamp=_TIME, frame_id=str)
_VECTOR = _struct("geometry_msgs", "Vector3", **dict.fromkeys("xyz", types.float64))
_QUATERNION = _struct("geometry_msgs", "Quaternion", **dict.fromkeys("xyzw", types.float64))
_COVARIANCE: Any = types.array[types.float64, 9]
_POINT_FIELD = _struct(
    "sensor_msgs",
    "PointField",
    name=str,
    offset=types.uint32,
    datatype=types.uint8,
    count=types.uint32,
)
POINT_CLOUD = make_raw_type(
    "sensor_msgs.msg.dds_.PointCloud2_",
    {
        "header": _HEADER,
        "height": types.uint32,
        "width": types.uint32,
        "fields": types.sequence[_POINT_FIELD],
        "is_bigendian": bool,
        "point_step": types.uint32,
        "row_step": types.uint32,
        "data": _BYTES,
        "is_dense": bool,
    },
)
IMU = make_raw_type(
    "sensor_msgs.msg.dds_.Imu_",
    {
        "header": _HEADER,
        "orientation": _QUATERNION,
        "orientation_covariance": _COVARIANCE,
        "angular_velocity": _VECTOR,
        "angular_velocity_covariance": _COVARIANCE,
        "linear_acceleration": _VECTOR,
        "linear_acceleration_covariance": _COVARIANCE,
    },
)
